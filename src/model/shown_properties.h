// What Hive keeps among a table's properties, and Skep in members of their own.
#pragma once

#include "model/table.h"

namespace skep {

inline constexpr const char* kDdlTimeProperty = "transient_lastDdlTime";

// A table's properties as Hive shows them, with its kind and statistics among them.
Properties ShownProperties(const Table& table, const std::optional<Statistics>& statistics);
// Whether the property is one of Hive's statistics.
bool IsHiveStatistic(std::string_view key);

// For example "MANAGED_TABLE".
std::string KindText(TableKind kind);

}  // namespace skep
