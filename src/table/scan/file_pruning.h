// Leaving out files that a scan need not read: other buckets, and what lies beyond a sample.
#pragma once

#include <vector>

#include "layout/bucket_filter.h"
#include "table/file_split.h"

namespace skep {

// Adds what a predicate on the table's columns says to the filter.
void RestrictBuckets(BucketFilter& filter, const Predicate& predicate);

// Drops the files whose names put them in buckets that the filter rules out. A partition's files
// must be adjacent. It keeps them all if their names, or some rows that another program wrote,
// show that they are not bucketed as declared.
std::vector<FileSplit> PruneBuckets(TableContext& context, const Table& table,
                                    const BucketFilter& filter, std::vector<FileSplit> files,
                                    duckdb::ClientContext* duckdb);

// The splits that hold the first `bytes`. The last is cut short, as far as its format allows.
std::vector<FileSplit> FirstBytes(const TableContext& context, const Table& table,
                                  std::vector<FileSplit> files, std::int64_t bytes,
                                  duckdb::ClientContext* duckdb);

}  // namespace skep
