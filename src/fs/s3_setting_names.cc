#include "fs/s3_setting_names.h"

#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/strip.h>
#include <fmt/format.h>

#include "base/strings.h"

namespace skep::s3 {
namespace {

// Another name, and the present one.
using Spelling = std::pair<std::string_view, std::string_view>;

constexpr auto kObeyed = std::to_array<std::string_view>(
    {"access.key", "acl.default", "aws.credentials.provider", "connection.ssl.enabled",
     "create.storage.class", "encryption.algorithm", "encryption.context", "encryption.key",
     "endpoint", "endpoint.region", "multiobjectdelete.enable", "path.style.access",
     "requester.pays.enabled", "secret.key", "session.token"});

// These follow "fs.s3a.", "fs.s3n." or "fs.s3.".
constexpr auto kOtherSpellings = std::to_array<Spelling>({
    {"awsAccessKeyId", "access.key"},
    {"awsSecretAccessKey", "secret.key"},
    {"canned.acl", "acl.default"},
    {"requester-pays.enabled", "requester.pays.enabled"},
    {"server-side-encryption-algorithm", "encryption.algorithm"},
    {"server-side-encryption-key", "encryption.key"},
    {"server-side-encryption.key", "encryption.key"},
    {"useRequesterPaysHeader", "requester.pays.enabled"},
});

// How the names start of the settings that change neither where an object is stored nor who can
// read it. A setting that is not known to be harmless is refused.
constexpr auto kTuning = std::to_array<std::string_view>({"analytics.accelerator",
                                                          "assumed.role.credentials.provider",
                                                          "assumed.role.session.",
                                                          "assumed.role.sts.",
                                                          "attempts.",
                                                          "audit.",
                                                          "authoritative.",
                                                          "block.size",
                                                          "buffer.dir",
                                                          "bulkdelete.",
                                                          "change.detection.",
                                                          "checksum.",
                                                          "classloader.",
                                                          "committer.",
                                                          "connection.",
                                                          "create.checksum.",
                                                          "create.conditional.",
                                                          "create.performance",
                                                          "cross.region.",
                                                          "directory.",
                                                          "downgrade.",
                                                          "etag.",
                                                          "executor.",
                                                          "experimental.",
                                                          "fast.",
                                                          "http.",
                                                          "impl",
                                                          "input.",
                                                          "list.",
                                                          "max.",
                                                          "metadatastore.",
                                                          "metrics.",
                                                          "multipart.",
                                                          "object.content.",
                                                          "optimized.",
                                                          "paging.",
                                                          "performance.",
                                                          "prefetch.",
                                                          "proxy.",
                                                          "readahead.",
                                                          "rename.",
                                                          "request.md5.",
                                                          "retry.",
                                                          "s3guard.",
                                                          "select.",
                                                          "signing-algorithm",
                                                          "socket.",
                                                          "ssl.",
                                                          "threads.",
                                                          "user.agent.",
                                                          "vectored."});

// Hadoop's older connectors and Amazon's have too many settings to list. These words mark the
// ones that matter.
constexpr auto kWeightyWords = std::to_array<std::string_view>(
    {"acl", "credential", "cse", "encrypt", "endpoint", "kms", "role", "sse", "storageclass"});

// The present name of an obeyed setting, or an empty one.
std::string_view ObeyedName(std::string_view name) {
  const auto* other = std::ranges::find(kOtherSpellings, name, &Spelling::first);
  if (other != kOtherSpellings.end()) {
    return other->second;
  }
  return std::ranges::count(kObeyed, name) > 0 ? name : "";
}

bool OnlyTunes(std::string_view name) {
  return std::ranges::any_of(kTuning,
                             [&](std::string_view start) { return name.starts_with(start); });
}

bool IsWeighty(std::string_view name) {
  const std::string lower = ToLower(name);
  return std::ranges::any_of(
      kWeightyWords, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

// A bucket's name may hold dots, so "fs.s3a.bucket.logs.eu.endpoint" is not for the bucket "logs".
bool IsForLongerBucketName(std::string_view name) {
  for (std::size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.')) {
    name.remove_prefix(dot + 1);
    if (!ObeyedName(name).empty() || OnlyTunes(name)) {
      return true;
    }
  }
  return false;
}

}  // namespace

BucketSettings::BucketSettings(const Settings& settings, std::string bucket)
    : bucket_(std::move(bucket)) {
  for (const auto& [key, value] : settings.All()) {
    Consider(key, std::string(Trim(value)));
  }
}

void BucketSettings::Consider(const std::string& key, const std::string& value) {
  std::string_view name = key;
  const bool is_s3a = absl::ConsumePrefix(&name, "fs.s3a.");
  const bool is_s3n = !is_s3a && absl::ConsumePrefix(&name, "fs.s3n.");
  if (!is_s3a && !is_s3n && !absl::ConsumePrefix(&name, "fs.s3.")) {
    return;
  }
  const bool for_one_bucket = absl::ConsumePrefix(&name, "bucket.");
  if (for_one_bucket) {
    if (!absl::ConsumePrefix(&name, bucket_ + ".")) {
      return;
    }
    absl::ConsumePrefix(&name, "fs.s3a.");  // Hadoop takes the whole name there too.
  }

  if (const std::string_view obeyed = ObeyedName(name); !obeyed.empty()) {
    // A bucket's own setting comes first, then the newer connector's, then the present spelling.
    const int connector = is_s3a ? 4 : is_s3n ? 2 : 0;
    return Keep(obeyed,
                {(for_one_bucket ? 8 : 0) + connector + (obeyed == name ? 1 : 0), key, value});
  }
  const bool is_off = value.empty() || EqualsIgnoreCase(value, "false");
  const bool is_harmless = is_s3a ? OnlyTunes(name) : !IsWeighty(name);
  if (!is_off && !is_harmless && !(for_one_bucket && IsForLongerBucketName(name))) {
    throw RefusalOfKey(key,
                       "It may change where objects are stored or who can read them. RESET it, and "
                       "use one of the fs.s3a settings that the manual lists under S3.");
  }
}

void BucketSettings::Keep(std::string_view name, Given given) {
  Given& kept = values_[std::string(name)];
  if (given.precedence >= kept.precedence) {
    kept = std::move(given);
  }
}

std::string BucketSettings::Text(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? "" : found->second.value;
}

Error BucketSettings::Refusal(std::string_view name, std::string hint) const {
  return RefusalOfKey(values_.at(std::string(name)).key, std::move(hint));
}

// The value is left out, since it may be a secret.
Error BucketSettings::RefusalOfKey(const std::string& key, std::string hint) const {
  return {ErrorCode::kUnsupported,
          fmt::format("cannot use the bucket {}: Skep cannot obey {} as it is set", bucket_, key),
          std::move(hint)};
}

}  // namespace skep::s3
