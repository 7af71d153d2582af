// Where a new database, table or partition goes if it is given no LOCATION. That is the usual
// directory, unless something else reads there, as an external table does after it is renamed.
// Safe to call from several threads.
#pragma once

#include <string>

#include "table/context.h"

namespace skep {

// Whether whatever is put at `directory` would join, or replace, the files of something else.
bool IsTaken(const TableContext& context, const std::string& directory);

// `usual`, or else "usual-2" and so on, which no other name leads to. Warns of the latter.
std::string PlaceDirectory(const TableContext& context, const std::string& usual);

// The same for "NAME.db" in the warehouse. Tables that were left there by a database of that name,
// or put there by hand, are no obstacle: each new table is placed by itself.
std::string PlaceDatabase(const TableContext& context, const std::string& name);

// Under its name in the table's directory, or else in "_2" there and so on. That is hidden, so no
// program that lists the table's directory takes it for a partition. Warns of the latter.
std::string PlacePartition(const TableContext& context, const Table& table,
                           const std::string& name);
// The same, for a partition of an external table that is only added. It is meant to read what is
// there, so only the table's other partitions stand in its way.
std::string PlaceAddedExternalPartition(const TableContext& context, const Table& table,
                                        const std::string& name);

}  // namespace skep
