// The columns that a scan of a table can produce: its data columns, its partition columns, and
// then Hive's virtual columns.
#pragma once

#include <cstddef>
#include <vector>

#include "model/table.h"

namespace skep {

// The last two are for tables with row ids only. A query cannot name the last.
enum class VirtualColumn { kFileName, kOffset, kRowId, kPartitionName };

Type RowIdType();

std::vector<Field> ScanColumns(const Table& table);
std::size_t ScanColumnIndex(const Table& table, VirtualColumn column);

}  // namespace skep
