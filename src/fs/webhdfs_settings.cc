#include "fs/webhdfs_settings.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "base/environment.h"
#include "base/process.h"
#include "base/strings.h"
#include "fs/paths.h"
#include "fs/umask.h"
#include "fs/webhdfs_client.h"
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

// Each setting may be unset, or have the one value with which it asks for nothing.
using Demands = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void RefuseDemands(const Settings& settings, Demands demands, const char* hint) {
  for (const auto& [key, harmless] : demands) {
    if (const std::string value = LowerValue(settings, key); !value.empty() && value != harmless) {
      throw SettingRefusal(settings, key, hint);
    }
  }
}

void CheckSecurity(const Settings& settings, const std::vector<std::string>& name_nodes) {
  RefuseDemands(
      settings,
      {{"hadoop.security.authentication", "simple"}, {"dfs.webhdfs.oauth2.enabled", "false"}},
      "Skep speaks only Hadoop's simple authentication.");
  const auto is_secure = [](const std::string& url) { return url.starts_with("https://"); };
  if (std::ranges::all_of(name_nodes, is_secure)) {
    return;
  }
  constexpr const char* kUseTls =
      "Over plain HTTP the files would travel unprotected. Use swebhdfs://, or start the address "
      "in dfs.namenode.http-address with https://.";
  RefuseDemands(settings,
                {{"dfs.encrypt.data.transfer", "false"},
                 {"dfs.data.transfer.protection", "authentication"},
                 {"hadoop.rpc.protection", "authentication"}},
                kUseTls);
  if (LowerValue(settings, "dfs.http.policy") == "https_only") {
    throw SettingRefusal(settings, "dfs.http.policy", kUseTls);
  }
}

std::vector<std::string> AddressesOf(const Settings& settings, const std::string& path) {
  const std::string authority(BaseName(RootOf(path)));
  const std::string setting = "dfs.namenode.http-address";
  std::optional<std::string> addresses =
      settings.Find(setting + "." + authority.substr(0, authority.rfind(':')));
  if (!path.starts_with("hdfs:")) {
    const bool secure = path.starts_with("swebhdfs:");
    if (authority.find(':') != std::string::npos || !addresses) {
      const char* usual_port = secure ? ":9871" : ":9870";
      return {fmt::format("{}://{}{}", secure ? "https" : "http", authority,
                          authority.find(':') == std::string::npos ? usual_port : "")};
    }
  }
  addresses = addresses ? addresses : settings.Find(setting);
  if (addresses.value_or("").empty()) {
    throw Error(
        ErrorCode::kIo,
        fmt::format("cannot reach {}: its name node's web address is not known", path),
        fmt::format("Skep speaks WebHDFS. Set {} to host:port, as in hdfs-site.xml.", setting));
  }
  std::vector<std::string> urls;
  for (const std::string& address : Split(*addresses, ',')) {
    const bool has_scheme = address.find("://") != std::string::npos;
    const char* scheme = path.starts_with("swebhdfs:") ? "https://" : "http://";
    urls.push_back(fmt::format("{}{}", has_scheme ? "" : scheme, Trim(address)));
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

std::string UserParameters() {
  const std::string user = EnvironmentOr("HADOOP_USER_NAME", UserName());
  const std::string proxied = EnvironmentOr("HADOOP_PROXY_USER", "");
  return fmt::format("&user.name={}{}", EncodeText(user),
                     proxied.empty() ? "" : "&doas=" + EncodeText(proxied));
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
