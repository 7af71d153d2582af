#include "statement/address_settings.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "metastore/thrift/hive_metastore.h"
#include "settings/obeyed_settings.h"
#include "skep/error.h"
#include "skep/skep.h"

namespace skep {
namespace {

constexpr std::string_view kWarehouseKey = "hive.metastore.warehouse.dir";
constexpr std::string_view kMetastoreKey = "hive.metastore.uris";

std::optional<std::string> FirstGiven(const std::map<std::string, std::string>& settings,
                                      std::string_view name) {
  for (const auto& [key, value] : settings) {
    if (MainSettingName(key) == name && !Trim(value).empty()) {
      return std::string(Trim(value));
    }
  }
  return std::nullopt;
}

bool IsSameDirectory(const std::string& left, const std::string& right) {
  std::error_code missing;
  return WithMainScheme(left) == WithMainScheme(right) ||
         (!IsRemote(left) && !IsRemote(right) && std::filesystem::equivalent(left, right, missing));
}

bool NamesTheWarehouse(const WarehouseAddress& address, Catalog& catalog, std::string_view value) {
  const std::string wanted = ResolveLocation(value);
  if (IsSameDirectory(wanted, address.location)) {
    return true;
  }
  // If Hive 4 has a second root for external tables, this setting names that of transactional ones.
  const std::optional<std::string> managed = catalog.ProposeLocation(
      {.name = {"default", "t"}, .properties = {{"transactional", "true"}}});
  return managed && IsSameDirectory(wanted, ParentPath(*managed));
}

// One spelling of a server's URL. No name is looked up, since a remote client may have given it.
std::string NormalServerUrl(std::string_view given) {
  std::string url = ToLower(Trim(given));
  if (url.ends_with('/')) {
    url.pop_back();
  }
  if (url.ends_with(']') || url.find(':') == url.rfind(':')) {
    url += ":9083";
  }
  for (const std::string_view loopback : {"thrift://127.0.0.1:", "thrift://[::1]:"}) {
    if (url.starts_with(loopback)) {
      url.replace(0, loopback.size(), "thrift://localhost:");
    }
  }
  return url;
}

// Servers that are listed together serve one catalog. An empty list asks for no server.
bool NamesTheMetastore(const WarehouseAddress& address, std::string_view value) {
  if (!IsThriftUrl(address.metastore)) {
    return value.empty();
  }
  const auto is_same = [](const std::string& left, const std::string& right) {
    return NormalServerUrl(left) == NormalServerUrl(right);
  };
  const std::vector<std::string> wanted = Split(value, ',');
  return std::ranges::find_first_of(wanted, Split(address.metastore, ','), is_same) != wanted.end();
}

}  // namespace

bool IsAddressSetting(std::string_view key) {
  return MainSettingName(key) == kWarehouseKey || MainSettingName(key) == kMetastoreKey;
}

std::optional<std::string> WarehouseAskedFor(const std::map<std::string, std::string>& settings) {
  return FirstGiven(settings, kWarehouseKey);
}

std::optional<std::string> MetastoreAskedFor(const std::map<std::string, std::string>& settings) {
  // Anything else would be taken for the name of a file. CheckAddressSetting refuses it.
  const std::optional<std::string> url = FirstGiven(settings, kMetastoreKey);
  return url && IsThriftUrl(*url) ? url : std::nullopt;
}

std::optional<std::string> FindAddressSetting(const WarehouseAddress& address,
                                              const std::string& key) {
  if (MainSettingName(key) == kWarehouseKey) {
    return LocationUri(address.location);
  }
  const bool is_known = MainSettingName(key) == kMetastoreKey && IsThriftUrl(address.metastore);
  return is_known ? std::optional(address.metastore) : std::nullopt;
}

void CheckAddressSetting(const WarehouseAddress& address, Catalog& catalog, const std::string& key,
                         const std::string& value) {
  const std::string_view text = Trim(value);
  const bool on_hive = IsThriftUrl(address.metastore);
  if (MainSettingName(key) == kWarehouseKey && !text.empty() &&
      !NamesTheWarehouse(address, catalog, text)) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("cannot obey {}: this session's warehouse is {}", key, address.location),
        on_hive ? "A Hive metastore says where its warehouse is. Leave the setting out."
                : "Choose the warehouse once, when Skep starts: with --warehouse, or with this "
                  "setting in --hiveconf.");
  }
  if (MainSettingName(key) == kMetastoreKey && !NamesTheMetastore(address, text)) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("cannot obey {}: this session uses {}", key,
                            on_hive ? address.metastore : "Skep's own metastore"),
                "Choose the metastore once, when Skep starts: give thrift://HOST:PORT to "
                "--metastore, or to this setting in --hiveconf.");
  }
}

}  // namespace skep
