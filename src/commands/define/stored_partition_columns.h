// Some programs write a partition column into the files as well as into the directories' names.
#pragma once

#include "inspect/tree_layout.h"
#include "statement/statement.h"

namespace skep {

// Drops such a column from the table's data columns, and gives its type to the partition column.
// It stays, with "_in_file" after its name, if the table cannot do without it, or if in the
// `samples` it has other values than the directories.
void SetAsidePartitionColumns(Statement& statement, Table& table, const TreeLayout& layout,
                              const Listing& samples);

}  // namespace skep
