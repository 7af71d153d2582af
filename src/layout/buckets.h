// Which bucket a row of a table belongs in.
#pragma once

#include <cstdint>
#include <vector>

#include "functions/hash.h"
#include "model/table.h"

namespace skep {

HashVersion HashVersionOf(const Table& table);

// Whether every Hive gives a value of the type the same hash. Version 1 takes a timestamp in its
// writer's time zone, and version 2 hashes whatever lies in the buffer after a binary value.
bool HasStableHash(const Type& type, HashVersion version);

// Hashes each row of a batch that starts with the table's data columns.
void HashBucketColumns(const Table& table, const Bucketing& bucketing, const Batch& batch,
                       const TimeZone& zone, std::vector<std::int32_t>& hashes);

// HiveQL for the bucket of a row that has columns of these names, in types that cast to the
// table's.
std::string BucketExpression(const Table& table, const Bucketing& bucketing);

}  // namespace skep
