#include "ddl/stale_buckets.h"

#include <algorithm>

#include "fs/trees.h"
#include "layout/bucket_filter.h"
#include "layout/buckets.h"
#include "table/scan/listing.h"

namespace skep {
namespace {

// All that decides which file a row goes to, and where in it.
struct BucketRule {
  BucketRule(const Table& table, const Bucketing& bucketing)
      : version(HashVersionOf(table)),
        count(bucketing.count),
        order(bucketing.sorted_by),
        names(bucketing.columns) {
    for (const std::string& name : bucketing.columns) {
      const std::optional<std::size_t> index = FindField(table.storage.columns, name);
      columns.emplace_back(index, index ? table.storage.columns[*index].type : Type());
    }
  }

  // Whether files that follow this rule also follow `other`.
  bool Satisfies(const BucketRule& other) const {
    return version == other.version && count == other.count && columns == other.columns &&
           names == other.names &&
           std::ranges::mismatch(order, other.order).in2 == other.order.end();
  }

  HashVersion version;
  int count;
  std::vector<SortColumn> order;
  std::vector<std::string> names;  // Some formats find a column by its name.
  std::vector<std::pair<std::optional<std::size_t>, Type>> columns;
};

// Returns whether it marked them.
bool Mark(Statement& statement, const BucketRule& before, const BucketRule& after,
          const std::string& location, Properties& properties) {
  if (after.count == 0 || before.Satisfies(after) ||
      Measure(ListDataFiles(statement.fs, location)).bytes == 0) {
    return false;
  }
  properties[std::string(kStaleBuckets)] = "true";
  return true;
}

}  // namespace

void MarkStaleBuckets(Statement& statement, const Table& before, const Table& after,
                      Partition& partition) {
  Mark(statement, {before, before.storage.bucketing}, {after, after.storage.bucketing},
       after.location, partition.properties);
}

void MarkStaleBuckets(Statement& statement, Publication& publication, const Table& before,
                      Table& after) {
  if (!before.IsPartitioned()) {
    Mark(statement, {before, before.storage.bucketing}, {after, after.storage.bucketing},
         after.location, after.properties);
    return;
  }
  // Partitions keep their own bucket counts and columns, but take the rest from the table.
  const std::vector<Field>& old_columns = before.storage.columns;
  const bool columns_kept =
      std::ranges::mismatch(old_columns, after.storage.columns).in1 == old_columns.end();
  if (columns_kept && HashVersionOf(before) == HashVersionOf(after)) {
    return;
  }
  for (Partition& partition : statement.catalog().ListPartitions(before)) {
    const Bucketing& bucketing = partition.storage->bucketing;
    if (Mark(statement, {before, bucketing}, {after, bucketing}, partition.location,
             partition.properties)) {
      publication.Change(MakePutPartition(after, std::move(partition)));
    }
  }
}

}  // namespace skep
