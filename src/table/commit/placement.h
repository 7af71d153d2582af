// Where a new database, table or partition goes if it is given no LOCATION. That is the usual
// directory, unless something else reads there, as an external table does after it is renamed, or
// it holds rows that were dropped. Each function warns if it chooses another, and is safe to call
// from several threads.
#pragma once

#include <string>

#include "table/context.h"

namespace skep {

// Why a table that owns its files cannot have `directory`, such as "is in use by the table t".
std::optional<std::string> WhyTaken(const TableContext& context, const std::string& directory);

// "NAME.db" in the warehouse, or else "NAME.db-2" and so on, which no other name leads to. Tables
// inside it are no obstacle, since each new table is placed by itself.
std::string PlaceDatabase(const TableContext& context, const std::string& name);
// `usual`, or else "usual-2" and so on.
std::string PlaceTable(const TableContext& context, const Table& table, const std::string& usual);

// Under its name in the table's directory, or else in "_2" there and so on. That is hidden, so no
// program that lists the table's directory takes it for a partition.
std::string PlacePartition(const TableContext& context, const Table& table,
                           const std::string& name);
// The same, for one that is added with no rows. An external table's is meant to read what is there,
// so only the table's other partitions stand in its way.
std::string PlaceAddedPartition(const TableContext& context, const Table& table,
                                const std::string& name);
// Whether a directory in a table's is one of those hidden ones.
bool IsSpareHomeName(std::string_view name);

}  // namespace skep
