#include "cli/site_settings.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "base/secrets.h"
#include "base/strings.h"
#include "fs/default_location.h"
#include "fs/paths.h"
#include "net/kerberos.h"
#include "settings/obeyed_settings.h"
#include "settings/site_files.h"

namespace skep::cli {
namespace {

using Site = std::map<std::string, SiteProperty>;

constexpr std::string_view kWarehouseSetting = "hive.metastore.warehouse.dir";
constexpr std::string_view kUrisSetting = "hive.metastore.uris";

// In the order in which Hive loads them, each from the first directory that has it.
std::vector<std::string> FindSiteFiles(const std::vector<std::string>& directories) {
  std::vector<std::string> paths;
  for (const char* name : {"core-site.xml", "hdfs-site.xml", "hive-site.xml"}) {
    const auto found = std::ranges::find_if(directories, [&](const std::string& directory) {
      std::error_code missing;
      return std::filesystem::exists(std::filesystem::path(directory) / name, missing);
    });
    if (found != directories.end()) {
      paths.push_back(std::filesystem::path(*found) / name);
    }
  }
  return paths;
}

bool StartsWithAny(std::string_view key, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view one) { return key.starts_with(one); });
}

// The metastore's server obeys these itself.
bool IsMetastoresOwn(std::string_view key) {
  key.remove_prefix(key.starts_with("hive.") ? 5 : 0);
  return StartsWithAny(key, {"javax.jdo.", "datanucleus.", "repl.cm.", "metastore.alter.",
                             "metastore.ds.", "metastore.msck.repair.", "metastore.pre.event.",
                             "metastore.rawstore.", "metastore.repl.", "metastore.warehouse."});
}

// These bind HiveServer2's clients. Hive's command line, like Skep's, goes straight to the files.
bool IsHiveServersOwn(std::string_view key) {
  return StartsWithAny(key, {"hive.server2.", "hive.security.authorization.",
                             "hive.security.command.whitelist", "hive.conf.locked.list",
                             "hive.load.data.owner"}) ||
         key.ends_with("metastore.filter.hook");
}

// `skep serve` takes the place of that HiveServer2.
void TakeServersKerberos(Site& site, Options& options) {
  auto& settings = options.session.settings;
  const auto take = [&](const char* key) {
    const auto node = site.extract(key);
    const auto given = settings.extract(key);
    return std::string(Trim(given ? given.mapped() : node ? node.mapped().value : ""));
  };
  constexpr const char* kWay = "hive.server2.authentication";
  const auto way = site.find(kWay);
  if (way == site.end() || settings.contains(kWay) ||
      !EqualsIgnoreCase(Trim(way->second.value), "kerberos")) {
    return;
  }
  site.erase(way);
  options.serve.kerberos = true;
  const std::string protections = take("hive.server2.thrift.sasl.qop");
  options.serve.protections =
      options.serve.protections.empty() ? protections : options.serve.protections;
  if (settings.emplace(kKeytabSetting, take("hive.server2.authentication.kerberos.keytab"))
          .second) {
    settings.emplace(kPrincipalSetting, take("hive.server2.authentication.kerberos.principal"));
  }
}

void LeaveOutOthersSettings(Site& site, const Options& options) {
  const auto& given = options.session.settings;
  const bool is_placed = !options.warehouse.empty() || !options.metastore.empty() ||
                         WarehouseAskedFor(given) || MetastoreAskedFor(given);
  const bool has_uris = std::ranges::any_of(site, [](const auto& entry) {
    return MainSettingName(entry.first) == kUrisSetting && !Trim(entry.second.value).empty();
  });
  std::set<std::string_view> overridden;
  for (const auto& [key, value] : given) {
    overridden.insert(MainSettingName(key));
  }
  std::erase_if(site, [&](const auto& entry) {
    const std::string_view key = MainSettingName(entry.first);
    // Most clusters leave HDFS's trash off, and that is no wish to do without UNDROP.
    return overridden.contains(key) || (is_placed && key == kUrisSetting) ||
           ((is_placed || has_uris) && IsMetastoresOwn(key)) ||
           (options.command != Command::kServe && IsHiveServersOwn(key)) ||
           (key == "fs.trash.interval" && Trim(entry.second.value) == "0");
  });
}

}  // namespace

void ApplySiteFiles(Options& options, const std::vector<std::string>& more_directories) {
  std::vector<std::string> directories = options.config_directories;
  for (const std::string& directory : directories) {
    if (FindSiteFiles({directory}).empty()) {
      throw UsageError("--config: " + directory +
                       " has no hive-site.xml, core-site.xml or hdfs-site.xml");
    }
  }
  std::ranges::copy(more_directories, std::back_inserter(directories));
  const std::vector<std::string> paths = FindSiteFiles(directories);
  // A server has settings of its own.
  if (paths.empty() || !options.server_url.empty()) {
    return;
  }
  options.site_files = paths;
  auto& settings = options.session.settings;
  Site site = ReadSiteFiles(paths, settings);
  if (options.command == Command::kServe) {
    TakeServersKerberos(site, options);
  }
  LeaveOutOthersSettings(site, options);
  Settings checked;
  for (const auto& [key, property] : site) {
    try {
      checked.Set(key, property.value);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("{}: {}", property.file, error.what()),
                  fmt::format("{}{}To go on without it, add --hiveconf {}=", error.hint(),
                              error.hint().empty() ? "" : "\n", key));
    }
  }
  for (const auto& [key, property] : site) {
    settings.emplace(key, MainSettingName(key) == kWarehouseSetting
                              ? OnDefaultFileSystem(checked, std::string(Trim(property.value)))
                              : property.value);
  }
  // Hadoop's defaults, which are on the host that a path names.
  settings.emplace("dfs.namenode.http-address", "0.0.0.0:9870");
  settings.emplace("dfs.namenode.https-address", "0.0.0.0:9871");
}

std::string DescribeSite(const Options& options) {
  if (options.site_files.empty()) {
    return "";
  }
  return fmt::format("Read {}. Using {}.", Join(options.site_files, ", "),
                     options.metastore.empty()
                         ? "Skep's own metastore, in " + ResolveLocation(options.warehouse)
                         : "the metastore " + HideCredentials(options.metastore));
}

}  // namespace skep::cli
