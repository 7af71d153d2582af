#include "server/hiveserver/url.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "settings/settings.h"
#include "skep/error.h"

namespace skep::server::hiveserver {
namespace {

constexpr std::string_view kUrlScheme = "jdbc:hive2://";

[[noreturn]] void ThrowBadUrl(std::string_view fault) {
  throw Error(ErrorCode::kInvalid, fmt::format("the server's URL {}", fault),
              "Write it as jdbc:hive2://HOST:PORT/DATABASE. Without -u, Skep opens a warehouse "
              "itself.");
}

// Cuts `text` at the first `separator`, and returns what came after it.
std::string_view CutAt(std::string_view& text, char separator) {
  const std::size_t at = std::min(text.find(separator), text.size());
  const std::string_view rest = text.substr(std::min(at + 1, text.size()));
  text = text.substr(0, at);
  return rest;
}

std::map<std::string, std::string> ParseAssignments(std::string_view list) {
  std::map<std::string, std::string> values;
  for (const std::string& assignment : Split(list, ';')) {
    std::string_view key = assignment;
    const std::string_view value = CutAt(key, '=');
    if (!key.empty()) {
      values[std::string(key)] = value;
    }
  }
  return values;
}

void ReadAuthority(ServerUrl& url, std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  if (colon != std::string_view::npos && !authority.ends_with(']')) {
    const std::int64_t port = ParseInt64(authority.substr(colon + 1)).value_or(0);
    if (port < 1 || port > UINT16_MAX) {
      ThrowBadUrl("has no valid port");
    }
    url.port = static_cast<int>(port);
    authority = authority.substr(0, colon);
  }
  const bool in_brackets = authority.starts_with('[') && authority.ends_with(']');
  url.host = in_brackets ? authority.substr(1, authority.size() - 2) : authority;
  if (url.host.empty() || url.host.find_first_of("@, \r\n") != std::string::npos) {
    ThrowBadUrl("must name one host");
  }
}

void ReadOptions(ServerUrl& url, std::string_view list) {
  Properties options;
  for (const auto& [key, value] : ParseAssignments(list)) {
    options[ToLower(key)] = value;
  }
  const auto option = [&](std::string_view key) { return FindProperty(options, key).value_or(""); };
  const std::string auth = ToLower(option("auth"));
  if (auth == "browser" || auth == "delegationtoken" || auth == "jwt" ||
      options.contains("servicediscoverymode") || IsTrue(options, "twoway")) {
    throw Error(
        ErrorCode::kUnsupported,
        "ZooKeeper discovery, and logins by browser, token or certificate, are not supported",
        "Name one server, and log in with a password or with Kerberos.");
  }
  if (EqualsIgnoreCase(option("transportmode"), "http")) {
    url.transport = Transport::kHttp;
  } else if (auth == "nosasl") {
    url.transport = Transport::kNoSasl;
  }
  if (const std::string path = option("httppath"); !path.empty()) {
    url.http_path = path.starts_with('/') ? path : "/" + path;
  }
  url.tls = IsTrue(options, "ssl");
  url.trust_store = option("ssltruststore");
  url.trust_store_password = option("truststorepassword");
  url.principal = option("principal");
  if (auth == "kerberos" && url.principal.empty()) {
    ThrowBadUrl("asks for Kerberos, and lacks ;principal=hive/_HOST@REALM");
  }
  url.protections =
      ParseProtections(options.contains("saslqop") ? option("saslqop") : option("sasl.qop"));
  if (!url.principal.empty() && url.transport == Transport::kNoSasl) {
    ThrowBadUrl("names a Kerberos principal, but auth=noSasl logs nobody in");
  }
  if ((url.protections & kAuthentication) == 0 && !url.tls &&
      (url.principal.empty() || url.transport != Transport::kSasl)) {
    ThrowBadUrl(
        "asks for signed or encrypted messages, which takes ;ssl=true, or ;principal= without "
        "HTTP");
  }
  url.credentials = {option("user"), option("password")};
}

}  // namespace

ServerUrl ParseServerUrl(std::string_view url) {
  if (!url.starts_with(kUrlScheme)) {
    ThrowBadUrl(fmt::format("does not start with {}", kUrlScheme));
  }
  url.remove_prefix(kUrlScheme.size());
  ServerUrl parsed;
  parsed.variables = ParseAssignments(CutAt(url, '#'));
  parsed.settings = ParseAssignments(CutAt(url, '?'));
  ReadOptions(parsed, CutAt(url, ';'));
  parsed.database = CutAt(url, '/');
  ReadAuthority(parsed, url);
  return parsed;
}

}  // namespace skep::server::hiveserver
