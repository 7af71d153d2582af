// Which bucket a row of a table belongs in.
#pragma once

#include <cstdint>
#include <vector>

#include "functions/hash.h"
#include "model/table.h"

namespace skep {

HashVersion HashVersionOf(const Table& table);

// Whether every engine gives a value of the type the same hash.
bool HasStableHash(const Type& type);

// Throws if Hive's hash of one of the bucket columns is not stable, so that no two engines would
// agree on a row's bucket.
void CheckBucketTypes(const Table& table, const Bucketing& bucketing);

// Hashes each row of a batch that starts with the table's data columns.
void HashBucketColumns(const Table& table, const Bucketing& bucketing, const Batch& batch,
                       std::vector<std::int32_t>& hashes);

// HiveQL for the bucket of a row that has columns of these names, in types that cast to the
// table's.
std::string BucketExpression(const Table& table, const Bucketing& bucketing);

}  // namespace skep
