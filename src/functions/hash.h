// Hive's hash codes, which decide the bucket that a row belongs in.
#pragma once

#include <cstdint>
#include <span>

#include "skep/column.h"
#include "types/time_zone.h"

namespace skep {

// A table's `bucketing_version`. The first is Java's hashCode, and the second rests on Murmur3.
enum class HashVersion { kOne = 1, kTwo = 2 };

// Hashes the first `hashes.size()` rows, each over all the columns. NULL counts as 0.
//
// Hive's own hash of two types is not stable, so a table must not be bucketed on them: in version 1
// a TIMESTAMP's depends on `zone`, and in version 2 a BINARY's on spare bytes in Hive's buffer.
void HashRows(std::span<const ColumnView> columns, HashVersion version,
              std::span<std::int32_t> hashes, const TimeZone& zone = {});

// The standard 32-bit function, with no seed, which Iceberg uses.
std::int32_t Murmur3(std::string_view bytes);

// The hash of a row, from that of its earlier columns and that of the next.
inline std::int32_t CombineHashes(std::int32_t earlier, std::int32_t next) {
  return earlier * 31 + next;
}

inline std::int32_t BucketOf(std::int32_t hash, std::int32_t buckets) {
  return (hash & 0x7FFFFFFF) % buckets;
}

}  // namespace skep
