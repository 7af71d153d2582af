// Tables whose rows and columns are defined outside the catalog: by the log of Iceberg, Delta Lake
// or Hudi, or by a storage handler. Of those, Skep understands only Iceberg's.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "model/table.h"

namespace skep {

// Such as "an Iceberg table", if its description shows it to be one of those.
std::optional<std::string> OtherKindOf(const Table& table);
// Throws kUnsupported, naming the kind, if it is.
void RequireHiveTable(const Table& table);

// The directories by which such a table shows itself, though it be declared as plain files.
inline constexpr std::array<std::string_view, 2> kTableLogs = {"_delta_log", ".hoodie"};
[[noreturn]] void RefuseTableLog(const Table& table, std::string_view log);

}  // namespace skep
