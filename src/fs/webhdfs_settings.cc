#include "fs/webhdfs_settings.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "base/environment.h"
#include "base/process.h"
#include "base/strings.h"
#include "fs/default_location.h"
#include "fs/paths.h"
#include "fs/umask.h"
#include "fs/webhdfs_client.h"
#include "net/kerberos.h"
#include "settings/setting_values.h"
#include "skep/error.h"

namespace skep::webhdfs {
namespace {

std::string LowerValue(const Settings& settings, std::string_view key) {
  return ToLower(Trim(settings.Find(key).value_or("")));
}

Error SettingRefusal(const Settings& settings, std::string_view key, std::string hint) {
  return {ErrorCode::kUnsupported,
          fmt::format("cannot use HDFS: Skep cannot obey {}={}", key, *settings.Find(key)),
          std::move(hint)};
}

// Each setting may be unset, or allow the one value with which it asks for nothing.
using Demands = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void RefuseDemands(const Settings& settings, Demands demands, const char* hint) {
  for (const auto& [key, harmless] : demands) {
    const auto values = ParseSettingList(LowerValue(settings, key));
    if (!values.empty() && std::ranges::count(values, harmless) == 0) {
      throw SettingRefusal(settings, key, hint);
    }
  }
}

std::string HostOfUrl(const std::string& url) {
  const std::string_view authority = BaseName(RootOf(url));
  return std::string(authority.substr(0, authority.rfind(':')));
}

void CheckSecurity(const Settings& settings, const std::vector<std::string>& name_nodes) {
  RefuseDemands(settings, {{"dfs.webhdfs.oauth2.enabled", "false"}},
                "Skep speaks only Hadoop's simple authentication and Kerberos.");
  const auto is_secure = [](const std::string& url) { return url.starts_with("https://"); };
  if (std::ranges::all_of(name_nodes, is_secure)) {
    return;
  }
  constexpr const char* kUseTls =
      "Over plain HTTP the files would travel unprotected. Use swebhdfs://, or start the address "
      "in dfs.namenode.http-address with https://.";
  RefuseDemands(
      settings,
      {{"dfs.encrypt.data.transfer", "false"}, {"dfs.data.transfer.protection", "authentication"}},
      kUseTls);
  // With Kerberos this is also the metastore's level. It covers only calls on the name node.
  const auto stays_here = [](const std::string& url) {
    return HostOfUrl(url) == "localhost" || HostOfUrl(url) == "127.0.0.1";
  };
  if (!HadoopUsesKerberos(settings) || !std::ranges::all_of(name_nodes, stays_here)) {
    RefuseDemands(settings, {{"hadoop.rpc.protection", "authentication"}}, kUseTls);
  }
  if (LowerValue(settings, "dfs.http.policy") == "https_only") {
    throw SettingRefusal(settings, "dfs.http.policy", kUseTls);
  }
}

// Those that hdfs-site.xml gives for a name service or host, with commas between.
std::string ConfiguredAddresses(const Settings& settings, const std::string& setting,
                                const std::string& service) {
  std::vector<std::string> addresses;
  const std::string ids = settings.Find("dfs.ha.namenodes." + service).value_or("");
  for (const std::string& id : ParseSettingList(ids)) {
    if (auto address = settings.Find(fmt::format("{}.{}.{}", setting, service, id))) {
      addresses.push_back(*std::move(address));
    }
  }
  return addresses.empty() ? settings.Find(setting + "." + service).value_or("")
                           : Join(addresses, ",");
}

std::vector<std::string> AddressesOf(const Settings& settings, const std::string& path) {
  const std::string fallback = DefaultFileSystem(settings);
  std::string authority(BaseName(RootOf(path)));
  if (authority.empty() && fallback.starts_with("hdfs:")) {
    authority = BaseName(fallback);
  }
  const std::string host = authority.substr(0, authority.rfind(':'));
  const bool is_native = path.starts_with("hdfs:");
  const bool wants_tls =
      path.starts_with("swebhdfs:") ||
      (is_native && LowerValue(settings, "dfs.http.policy").find("https") != std::string::npos);
  const char* scheme = path.starts_with("swebhdfs:") ? "https" : "http";
  const auto find = [&](const std::string& setting) {
    const std::string own = ConfiguredAddresses(settings, setting, host);
    return own.empty() && is_native ? settings.Find(setting).value_or("") : own;
  };
  const std::string setting = "dfs.namenode.http-address";
  std::string addresses = wants_tls ? find("dfs.namenode.https-address") : "";
  scheme = addresses.empty() ? scheme : "https";
  addresses = addresses.empty() ? find(setting) : addresses;
  if (!is_native && (host != authority || addresses.empty())) {
    const char* usual_port = wants_tls ? ":9871" : ":9870";
    return {fmt::format("{}://{}{}", scheme, authority, host == authority ? usual_port : "")};
  }
  if (addresses.empty()) {
    throw Error(ErrorCode::kIo,
                fmt::format("cannot reach {}: its name node's web address is not known", path),
                fmt::format("Skep speaks WebHDFS. Give the site files with --config DIR, or set {} "
                            "to host:port.",
                            setting));
  }
  constexpr std::string_view kAnyHost = "0.0.0.0:";
  std::vector<std::string> urls;
  for (std::string address : ParseSettingList(addresses)) {
    if (address.starts_with(kAnyHost)) {
      address.replace(0, kAnyHost.size() - 1, host);
    }
    const bool has_scheme = address.find("://") != std::string::npos;
    urls.push_back(has_scheme ? address : fmt::format("{}://{}", scheme, address));
  }
  return urls;
}

// The name node uses the second in place of the first where the parent has a default ACL.
std::string PermissionParameters(const Settings& settings, unsigned mode) {
  constexpr unsigned kHadoopsDefault = 022;  // Its client pays no heed to the process's umask.
  return fmt::format("&permission={:o}&unmaskedpermission={:o}",
                     mode & ~ConfiguredUmask(settings).value_or(kHadoopsDefault), mode);
}

}  // namespace

std::vector<std::string> NameNodesOf(const Settings& settings, const std::string& path) {
  std::vector<std::string> name_nodes = AddressesOf(settings, path);
  CheckSecurity(settings, name_nodes);
  return name_nodes;
}

std::string UserParameters(const Settings& settings) {
  const std::string proxied = EnvironmentOr("HADOOP_PROXY_USER", "");
  return (HadoopUsesKerberos(settings)
              ? ""
              : "&user.name=" + EncodeText(EnvironmentOr("HADOOP_USER_NAME", UserName()))) +
         (proxied.empty() ? "" : "&doas=" + EncodeText(proxied));
}

std::string AuthorizationFor(const Settings& settings, const std::string& name_node) {
  if (!HadoopUsesKerberos(settings)) {
    return "";
  }
  return NegotiateAuthorization(LoginOf(settings), "HTTP/_HOST", HostOfUrl(name_node));
}

std::string NewFileParameters(const Settings& settings) {
  std::string parameters = PermissionParameters(settings, 0666);
  if (const std::string value = LowerValue(settings, "dfs.replication"); !value.empty()) {
    const std::int64_t copies = ParseInt64(value).value_or(0);
    if (copies < 1) {
      throw SettingRefusal(settings, "dfs.replication", "Set it to a number of copies, from 1.");
    }
    parameters += fmt::format("&replication={}", copies);
  }
  return parameters;
}

std::string NewDirectoryParameters(const Settings& settings) {
  return PermissionParameters(settings, 0777);
}

}  // namespace skep::webhdfs
