#include "format/map_keys.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include <duckdb/common/vector_operations/vector_operations.hpp>

#include "format/vectors.h"

namespace skep {
namespace {

using KeyBytes = std::optional<std::string_view>;

KeyBytes BytesOfKey(const ColumnView& keys, std::size_t row) {
  if (keys.IsNull(row)) {
    return std::nullopt;
  }
  if (keys.type.physical() == Physical::kString) {
    return keys.Get<std::string_view>(row);
  }
  const std::size_t width = WidthOf(keys.type.physical());
  return std::string_view(reinterpret_cast<const char*>(keys.data) + keys.Slot(row) * width, width);
}

bool RepeatsAKey(const ColumnView& maps, std::size_t rows) {
  const ColumnView& keys = maps.children[0].children[0];
  std::vector<KeyBytes> sorted;
  for (std::size_t row = 0; row < rows; ++row) {
    const ListEntry list = maps.IsNull(row) ? ListEntry{} : maps.Get<ListEntry>(row);
    sorted.resize(list.length);
    for (std::size_t i = 0; i < list.length; ++i) {
      sorted[i] = BytesOfKey(keys, list.offset + i);
    }
    std::ranges::sort(sorted);
    if (std::ranges::adjacent_find(sorted) != sorted.end()) {
      return true;
    }
  }
  return false;
}

void KeepLastValues(duckdb::Vector& vector, const ColumnView& maps, std::size_t rows) {
  const ColumnView& keys = maps.children[0].children[0];
  duckdb::SelectionVector kept(duckdb::ListVector::GetListSize(vector));
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const ListEntry list = maps.IsNull(row) ? ListEntry{} : maps.Get<ListEntry>(row);
    std::map<KeyBytes, std::size_t> places;
    for (std::size_t at = list.offset; at < list.offset + list.length; ++at) {
      const std::size_t next = count + places.size();
      kept.set_index(places.try_emplace(BytesOfKey(keys, at), next).first->second, at);
    }
    duckdb::ListVector::GetData(vector)[row] = {count, places.size()};
    count += places.size();
  }
  duckdb::Vector& entries = duckdb::ListVector::GetEntry(vector);
  duckdb::Vector fewer(entries.GetType(), duckdb::ListVector::GetListSize(vector));
  duckdb::VectorOperations::Copy(entries, fewer, kept, count, 0, 0);
  entries.Reference(fewer);
  duckdb::ListVector::SetListSize(vector, count);
}

}  // namespace

void DropRepeatedKeys(duckdb::Vector& vector, const Type& type, std::size_t rows) {
  if (!type.Holds(TypeKind::kMap)) {
    return;
  }
  vector.Flatten(rows);
  if (type.physical() == Physical::kStruct) {
    const auto& fields = duckdb::StructVector::GetEntries(vector);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      DropRepeatedKeys(*fields[i], type.children()[i].type, rows);
    }
    return;
  }
  DropRepeatedKeys(duckdb::ListVector::GetEntry(vector), type.element(),
                   duckdb::ListVector::GetListSize(vector));
  if (type.kind() == TypeKind::kMap && !type.map_key().IsNested()) {
    if (const ColumnView maps = ViewVector(vector, type, rows); RepeatsAKey(maps, rows)) {
      KeepLastValues(vector, maps, rows);
    }
  }
}

}  // namespace skep
