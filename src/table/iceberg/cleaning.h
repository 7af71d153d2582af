// Deleting the files of an Iceberg table that no snapshot needs.
//
// Both calls take a table that was opened under an exclusive lock, and return how much they
// deleted. They delete only inside its directory, and only what the rule for deleting allows.
#pragma once

#include "table/iceberg/version.h"

namespace skep::iceberg {

// Throws if the table's properties forbid deleting its files.
void CheckMayClean(const Version& version);

// Those that only the snapshots had which were in `earlier`, and have since expired.
Statistics DeleteExpiredFiles(TableContext& context, const Table& table, const Metadata& earlier);

// The files in its `data` and `metadata` that nothing in its metadata leads to, and that were last
// written before a time, in milliseconds since 1970.
Listing FindOrphans(TableContext& context, const Version& version, std::int64_t older_than);
Statistics DeleteOrphans(TableContext& context, const Table& table, std::int64_t older_than);

// Long enough for any write that is under way to commit.
inline constexpr std::int64_t kUsualOrphanAge = 3LL * 24 * 3600 * 1000;

}  // namespace skep::iceberg
