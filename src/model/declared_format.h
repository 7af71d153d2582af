// The table format that a table's properties declare. Only the formats under table/ and
// capabilities.cc ask this. All other code asks what the table can do, in capabilities.h.

#pragma once

#include "model/table.h"

namespace skep {

bool IsTransactional(const Table& table);

// Transactional, with rows that can be updated and deleted. Otherwise it is insert-only.
bool IsFullAcid(const Table& table);

bool IsIceberg(const Table& table);
// The catalog's pointer to an Iceberg table's metadata, and what it was before the last commit.
inline constexpr const char* kMetadataLocationProperty = "metadata_location";
inline constexpr const char* kPreviousLocationProperty = "previous_metadata_location";

}  // namespace skep
