// The index of locations, kept in an SQL database. A look-up is as quick with a million partitions
// as with a hundred.
#pragma once

#include <memory>
#include <span>

#include "metastore/catalog.h"
#include "metastore/records.h"
#include "metastore/sql/sql_database.h"

namespace skep {

// `file` is the database's, if it has one.
std::unique_ptr<LocationIndex> OpenSqlLocations(SqlDatabase& sql, const Records& records,
                                                Catalog& catalog, std::string file);

// These two only inside SqlDatabase::Write, for whatever is stored with a location.
void IndexTable(SqlDatabase& sql, const Records& records, std::int64_t id, const Table& table);
void IndexPartitions(SqlDatabase& sql, const Records& records,
                     std::span<const PutPartition* const> changes);

}  // namespace skep
