#include "layout/bucket_filter.h"

#include <algorithm>
#include <numeric>

#include "layout/buckets.h"
#include "layout/storage_formats.h"
#include "types/column_writer.h"

namespace skep {
namespace {

constexpr std::size_t kMostKeys = 100'000;

// The hash of each value on its own.
std::vector<std::int32_t> HashEach(std::vector<Value> values, const Type& type,
                                   HashVersion version) {
  // The two zeros are equal, and hash differently.
  if (type.IsFloating() && std::ranges::count(values, Value::Real(0)) > 0) {
    values.insert(values.end(), {Value::Real(0.0), Value::Real(-0.0)});
  }
  ColumnBuffer column(type, values.size() + 1);
  for (std::size_t row = 0; row < values.size(); ++row) {
    column.SetValue(row, values[row]);
  }
  const ColumnView view = column.View();
  std::vector<std::int32_t> hashes(values.size());
  HashRows({&view, 1}, version, hashes);
  return hashes;
}

// The hash of every key that the filter allows, unless there are too many to list.
std::optional<std::vector<std::int32_t>> HashKeys(const Table& table,
                                                  const std::vector<std::size_t>& columns,
                                                  const BucketFilter& filter) {
  std::vector<std::int32_t> keys = {0};
  for (const std::size_t column : columns) {
    const auto found = filter.values.find(column);
    if (found == filter.values.end() || keys.size() * found->second.size() > kMostKeys) {
      return std::nullopt;
    }
    std::vector<std::int32_t> longer;
    for (const std::int32_t hash :
         HashEach(found->second, table.storage.columns[column].type, HashVersionOf(table))) {
      for (const std::int32_t key : keys) {
        longer.push_back(CombineHashes(key, hash));
      }
    }
    keys = std::move(longer);
  }
  return keys;
}

}  // namespace

void BucketFilter::Restrict(std::size_t column, std::vector<Value> allowed) {
  // Either list is true on its own.
  const auto found = values.find(column);
  if (found == values.end() || allowed.size() < found->second.size()) {
    values[column] = std::move(allowed);
  }
}

bool HasStaleBuckets(const Table& table, const Partition& partition) {
  return IsTrue(table.properties, kStaleBuckets) || IsTrue(partition.properties, kStaleBuckets);
}

std::vector<std::size_t> ReliableBucketColumns(const Table& table, const Partition& partition) {
  const Storage& storage = *partition.storage;
  if (storage.bucketing.count == 0 || HasStaleBuckets(table, partition) ||
      HasSymlinkManifests(storage)) {
    return {};
  }
  std::vector<std::size_t> columns;
  for (const std::string& name : storage.bucketing.columns) {
    const std::optional<std::size_t> index = FindField(table.storage.columns, name);
    if (!index || index != FindField(storage.columns, name)) {
      return {};
    }
    const Type& type = table.storage.columns[*index].type;
    if (type != storage.columns[*index].type || !HasStableHash(type, HashVersionOf(table))) {
      return {};
    }
    columns.push_back(*index);
  }
  return columns;
}

std::vector<bool> SelectBuckets(const Table& table, const Partition& partition,
                                const BucketFilter& filter) {
  const int count = partition.storage->bucketing.count;
  std::vector<bool> selected(count, true);
  const std::vector<std::size_t> columns = ReliableBucketColumns(table, partition);
  if (columns.empty()) {
    return selected;
  }
  if (const auto keys = HashKeys(table, columns, filter)) {
    selected.assign(count, false);
    for (const std::int32_t key : *keys) {
      selected[BucketOf(key, count)] = true;
    }
  }
  if (filter.sample && filter.sample->columns == columns) {
    // A row's two bucket numbers agree modulo any common divisor of the two counts.
    const int divisor = std::gcd(count, filter.sample->count);
    for (int bucket = 0; bucket < count; ++bucket) {
      selected[bucket] = selected[bucket] && bucket % divisor == filter.sample->bucket % divisor;
    }
  }
  return selected;
}

}  // namespace skep
