#include "layout/buckets.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"

namespace skep {

bool HasStableHash(const Type& type, HashVersion version) {
  if (type == TypeKind::kTimestampLocalTz ||
      type == (version == HashVersion::kOne ? TypeKind::kTimestamp : TypeKind::kBinary)) {
    return false;
  }
  // Either version hashes a map's values as the first does.
  if (type.kind() == TypeKind::kMap) {
    return HasStableHash(type.map_key(), version) &&
           HasStableHash(type.map_value(), HashVersion::kOne);
  }
  return std::ranges::all_of(type.children(),
                             [&](const Field& part) { return HasStableHash(part.type, version); });
}

HashVersion HashVersionOf(const Table& table) {
  return FindProperty(table.properties, "bucketing_version") == "2" ? HashVersion::kTwo
                                                                    : HashVersion::kOne;
}

void HashBucketColumns(const Table& table, const Bucketing& bucketing, const Batch& batch,
                       const TimeZone& zone, std::vector<std::int32_t>& hashes) {
  const std::vector<ColumnView> columns = Transformed(bucketing.columns, [&](const auto& name) {
    return batch.columns[FindField(table.storage.columns, name).value()];
  });
  hashes.resize(batch.rows);
  HashRows(columns, HashVersionOf(table), hashes, zone);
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
