// Which of a partition's buckets can hold the rows that a query wants. Does no I/O.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "model/table.h"
#include "skep/value.h"

namespace skep {

// What is known of every wanted row. Columns are indexes of the table's data columns.
struct BucketFilter {
  // The hash of `columns` would put the row in `bucket`, if there were `count` buckets.
  struct Sample {
    std::vector<std::size_t> columns;
    int bucket = 0;
    int count = 1;
  };

  std::map<std::size_t, std::vector<Value>> values;  // The column is one of these. NULL may be too.
  std::optional<Sample> sample;

  // Adds the fact that the column has one of `allowed`.
  void Restrict(std::size_t column, std::vector<Value> allowed);
};

// Set to "true" on a partition, or on a table without partitions, whose files were written before
// its buckets were redefined. Their names then say nothing about their rows.
inline constexpr std::string_view kStaleBuckets = "skep.buckets.stale";

bool HasStaleBuckets(const Table& table, const Partition& partition);

// The columns that decide the buckets of the partition's files. Empty if it has no buckets, or none
// that can be relied on.
std::vector<std::size_t> ReliableBucketColumns(const Table& table, const Partition& partition);

// For each of the partition's buckets, whether it may hold a wanted row.
std::vector<bool> SelectBuckets(const Table& table, const Partition& partition,
                                const BucketFilter& filter);

}  // namespace skep
