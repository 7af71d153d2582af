// The metastore's tables, and their versions.
#pragma once

#include "metastore/sql/sql_database.h"

namespace skep {

// Brings an empty or older metastore up to date. Throws if it is newer than this program.
void Migrate(SqlDatabase& database, std::int64_t version, const std::string& warehouse);

// Throws unless the metastore was made for that warehouse. With another, its tables would seem
// empty.
void CheckWarehouse(SqlDatabase& database, const std::string& warehouse,
                    const std::string& metastore_name);

std::int64_t LatestSchemaVersion();

}  // namespace skep
