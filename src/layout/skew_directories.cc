#include "layout/skew_directories.h"

#include <algorithm>

#include "base/strings.h"
#include "layout/partition_name.h"
#include "model/capabilities.h"

namespace skep {

bool HasSkewDirectories(const Table& table) {
  const auto misleads = [](const std::string& column) {
    return column.starts_with('_') || column.starts_with('.') || column.starts_with("base_") ||
           column.starts_with("delta_") || column.starts_with("delete_delta_");
  };
  const Storage& storage = table.storage;
  return storage.skew.as_directories && storage.bucketing.count == 0 &&
         !CapabilitiesOf(table).keeps_versions &&
         std::ranges::none_of(storage.skew.columns, misleads);
}

std::string SkewDirectory(const Skew& skew, std::size_t index) {
  std::vector<std::string> parts(skew.columns.size(), "HIVE_DEFAULT_LIST_BUCKETING_DIR_NAME");
  for (std::size_t i = 0; index < skew.values.size() && i < parts.size(); ++i) {
    parts[i] = EscapePathName(skew.columns[i]) + "=" + EscapePathName(skew.values[index][i]);
  }
  return Join(parts, "/");
}

}  // namespace skep
