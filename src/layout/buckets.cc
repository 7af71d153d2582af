#include "layout/buckets.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "skep/error.h"

namespace skep {

bool HasStableHash(const Type& type) {
  return type != TypeKind::kBinary && type != TypeKind::kTimestamp &&
         type != TypeKind::kTimestampLocalTz &&
         std::ranges::all_of(type.children(), HasStableHash, &Field::type);
}

HashVersion HashVersionOf(const Table& table) {
  return FindProperty(table.properties, "bucketing_version") == "2" ? HashVersion::kTwo
                                                                    : HashVersion::kOne;
}

void CheckBucketTypes(const Table& table, const Bucketing& bucketing) {
  for (const std::string& name : bucketing.columns) {
    const Type& type = table.storage.columns[FindField(table.storage.columns, name).value()].type;
    if (!HasStableHash(type)) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("{} is bucketed on '{}', and Hive's hash of {} is not stable",
                              table.name.ToString(), name, type.ToString()),
                  "Bucket on another column.");
    }
  }
}

void HashBucketColumns(const Table& table, const Bucketing& bucketing, const Batch& batch,
                       std::vector<std::int32_t>& hashes) {
  const std::vector<ColumnView> columns = Transformed(bucketing.columns, [&](const auto& name) {
    return batch.columns[FindField(table.storage.columns, name).value()];
  });
  hashes.resize(batch.rows);
  HashRows(columns, HashVersionOf(table), hashes);
}

std::string BucketExpression(const Table& table, const Bucketing& bucketing) {
  const std::vector<Field>& columns = table.storage.columns;
  const std::vector<std::string> values = Transformed(bucketing.columns, [&](const auto& name) {
    const std::optional<std::size_t> index = FindField(columns, name);
    return index && !columns[*index].type.IsNested()
               ? fmt::format("CAST({} AS {})", QuoteName(name), columns[*index].type.ToString())
               : QuoteName(name);
  });
  return fmt::format("({}({}) & 2147483647) % {}",
                     HashVersionOf(table) == HashVersion::kOne ? "hash" : "murmur_hash",
                     Join(values, ", "), bucketing.count);
}

}  // namespace skep
