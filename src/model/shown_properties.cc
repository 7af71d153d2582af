#include "model/shown_properties.h"

#include "model/column_statistics.h"

namespace skep {

Properties ShownProperties(const Table& table, const std::optional<Statistics>& statistics) {
  Properties properties = table.properties;
  EraseColumnStatistics(properties);
  properties.emplace(kDdlTimeProperty, std::to_string(table.created));
  if (table.kind == TableKind::kExternal) {
    properties["EXTERNAL"] = "TRUE";
  }
  if (statistics) {
    properties["numFiles"] = std::to_string(statistics->files);
    properties["totalSize"] = std::to_string(statistics->bytes);
    if (statistics->rows) {
      properties["numRows"] = std::to_string(*statistics->rows);
    }
  }
  return properties;
}

bool IsHiveStatistic(std::string_view key) {
  return key == "numFiles" || key == "numRows" || key == "totalSize" || key == "rawDataSize" ||
         key == "numPartitions" || key == "numFilesErasureCoded" || key == "COLUMN_STATS_ACCURATE";
}

std::string KindText(TableKind kind) {
  return kind == TableKind::kView       ? "VIRTUAL_VIEW"
         : kind == TableKind::kExternal ? "EXTERNAL_TABLE"
                                        : "MANAGED_TABLE";
}

}  // namespace skep
