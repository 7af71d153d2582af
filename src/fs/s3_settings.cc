#include "fs/s3_settings.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "base/environment.h"
#include "base/forks.h"
#include "base/module.h"
#include "base/strings.h"
#include "fs/requests.h"
#include "fs/s3_setting_names.h"
#include "skep/error.h"

namespace skep::s3 {
namespace {

std::string EndpointFromEnvironment() {
  return EnvironmentOr("AWS_ENDPOINT_URL_S3", EnvironmentOr("AWS_ENDPOINT_URL", ""));
}

// Hadoop and the two versions of Amazon's Java SDK spell one choice as "PublicRead", "PUBLIC_READ"
// and "public-read".
std::string WithoutSeparators(std::string_view text) {
  std::string joined = ToLower(text);
  std::erase_if(joined, [](char c) { return c == '-' || c == '_'; });
  return joined;
}

// The one of `choices` that the setting names, or an empty string if it is not set.
std::string Choice(const BucketSettings& settings, std::string_view name,
                   const std::vector<std::string>& choices) {
  const std::string value = settings.Text(name);
  if (value.empty()) {
    return "";
  }
  const auto found = std::ranges::find(choices, WithoutSeparators(value), WithoutSeparators);
  if (found == choices.end()) {
    throw settings.Refusal(name, fmt::format("Set it to one of {}.", Join(choices, ", ")));
  }
  return *found;
}

bool IsOn(const BucketSettings& settings, std::string_view name, bool fallback) {
  const std::string choice = Choice(settings, name, {"true", "false"});
  return choice.empty() ? fallback : choice == "true";
}

Encryption EncryptionIn(const BucketSettings& settings) {
  using Kind = Encryption::Kind;
  const std::string algorithm =
      Choice(settings, "encryption.algorithm", {"AES256", "SSE-KMS", "DSSE-KMS"});
  const std::string key = settings.Text("encryption.key");
  if (algorithm.ends_with("KMS")) {
    return {algorithm == "SSE-KMS" ? Kind::kKmsKey : Kind::kKmsKeyTwice, key};
  }
  for (const char* name : {"encryption.key", "encryption.context"}) {
    if (!settings.Text(name).empty()) {
      throw settings.Refusal(name, "It needs fs.s3a.encryption.algorithm=SSE-KMS or DSSE-KMS.");
    }
  }
  return {algorithm.empty() ? Kind::kNone : Kind::kStoreKey};
}

// Hadoop's form is "project=hive, team=data".
std::map<std::string, std::string> EncryptionContextIn(const BucketSettings& settings) {
  std::map<std::string, std::string> context;
  for (const std::string& pair : Split(settings.Text("encryption.context"), ',')) {
    const std::vector<std::string> sides = Split(pair, '=');
    if (sides.size() == 2 && !Trim(sides[0]).empty()) {
      context[std::string(Trim(sides[0]))] = Trim(sides[1]);
    } else if (!Trim(pair).empty()) {
      throw settings.Refusal("encryption.context", "Write it as name=value,name=value.");
    }
  }
  return context;
}

// Whether to send requests unsigned. The other providers that Skep accepts only say where to look
// for credentials, and the SDK looks in all of those places.
bool IsAnonymous(const BucketSettings& settings) {
  constexpr auto kPlaces = std::to_array<std::string_view>(
      {"SimpleAWS", "BasicAWS", "TemporaryAWS", "EnvironmentVariable", "Profile", "ProfileAWS",
       "InstanceProfile", "SharedInstanceProfile", "IAMInstance", "Container", "EC2Container",
       "WebIdentityToken", "WebIdentityTokenFile", "Default", "DefaultAWS"});
  constexpr std::string_view kName = "aws.credentials.provider";
  bool is_first = true;
  for (const std::string& provider : Split(settings.Text(kName), ',')) {
    const std::string_view qualified = Trim(provider);
    const std::string_view name = qualified.substr(qualified.rfind('.') + 1);
    const std::string_view place = name.substr(0, name.find("CredentialsProvider"));
    if (place == "AnonymousAWS" || place == "Anonymous") {
      return is_first || settings.Text("access.key").empty();
    }
    if (!place.empty() && std::ranges::count(kPlaces, place) == 0) {
      throw settings.Refusal(kName,
                             fmt::format("Skep cannot run {}. Give it that identity's keys, or an "
                                         "AWS profile with credential_process or role_arn.",
                                         name));
    }
    is_first = false;
  }
  return false;
}

}  // namespace

ClientOptions OptionsFor(const Settings& session_settings, const std::string& bucket) {
  const BucketSettings settings(session_settings, bucket);
  ClientOptions options{
      .bucket = bucket,
      .endpoint = settings.Has("endpoint") ? settings.Text("endpoint") : EndpointFromEnvironment(),
      .region = settings.Text("endpoint.region"),
      .anonymous = IsAnonymous(settings),
      .access_key = settings.Text("access.key"),
      .secret_key = settings.Text("secret.key"),
      .session_token = settings.Text("session.token"),
      .requester_pays = IsOn(settings, "requester.pays.enabled", false),
      .deletes_in_batches = IsOn(settings, "multiobjectdelete.enable", true),
      .encryption = EncryptionIn(settings),
      .encryption_context = EncryptionContextIn(settings),
      .acl = Choice(
          settings, "acl.default",
          {"private", "public-read", "public-read-write", "authenticated-read", "aws-exec-read",
           "bucket-owner-read", "bucket-owner-full-control", "log-delivery-write"}),
      // Not the archival classes, from which a table could not be read back.
      .storage_class = Choice(settings, "create.storage.class",
                              {"STANDARD", "REDUCED_REDUNDANCY", "INTELLIGENT_TIERING",
                               "STANDARD_IA", "ONEZONE_IA", "GLACIER_IR"}),
  };
  if (options.access_key.empty() != options.secret_key.empty()) {
    throw Error(ErrorCode::kIo, "only one of fs.s3a.access.key and fs.s3a.secret.key is set",
                "Set both, or neither.");
  }
  if (!options.endpoint.empty() && options.endpoint.find("://") == std::string::npos) {
    options.endpoint.insert(
        0, IsOn(settings, "connection.ssl.enabled", true) ? "https://" : "http://");
  }
  options.path_style = IsOn(settings, "path.style.access", !options.endpoint.empty());
  return options;
}

Client& SharedClient(const ClientOptions& options) {
  static const auto kMake = reinterpret_cast<decltype(&SkepMakeS3Client)>(
      LoadModuleEntry(SKEP_S3_MODULE, "SkepMakeS3Client", "the S3 client"));
  // A forked child must not speak on the connections that its parent's clients keep open.
  struct Clients {
    std::mutex mutex;
    std::map<ClientOptions, Client*> by_options;
  };
  auto& clients = OfThisProcess<Clients>();
  const std::scoped_lock lock(clients.mutex);
  Client*& client = clients.by_options[options];
  if (client == nullptr) {
    client = kMake(options, AreRequestsAbandoned);
  }
  return *client;
}

}  // namespace skep::s3
