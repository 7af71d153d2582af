// From a table's description to its table format.

#pragma once

#include <string>
#include <vector>

#include "table/table_format.h"

namespace skep {

const TableFormat& TableFormatOf(const Table& table);

// The lock that a writer holds from start to end, on the partitions under `scope`. Throws if the
// table is read-only.
std::vector<Lock> WriterLocks(const Table& table, const std::string& scope, bool overwrite);

}  // namespace skep
