#include "format/parquet/shredder.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "skep/error.h"

namespace skep::parquet {
namespace {

// Goes down one optional level.
void DropNulls(const ColumnView& column, Entries& entries) {
  const std::uint16_t parent_level = entries.definition_level++;
  if (column.validity == nullptr) {
    for (std::uint16_t& level : entries.definition_levels) {
      level += level == parent_level ? 1 : 0;
    }
    return;
  }
  std::size_t next = 0;
  std::size_t kept = 0;
  for (std::uint16_t& level : entries.definition_levels) {
    if (level == parent_level) {
      const std::uint32_t row = entries.rows[next++];
      const int defined = column.IsNull(row) ? 0 : 1;
      entries.rows[kept] = row;
      kept += defined;
      level += defined;
    }
  }
  entries.rows.resize(kept);
}

// Goes down one repeated level: each list gives way to its elements.
Entries Expand(const ColumnView& list, const Entries& entries) {
  std::size_t elements = 0;
  std::size_t filled_lists = 0;
  for (const std::uint32_t row : entries.rows) {
    const std::size_t length = list.Get<ListEntry>(row).length;
    elements += length;
    filled_lists += length > 0 ? 1 : 0;
  }
  Entries out;
  out.definition_level = entries.definition_level + 1;
  out.repetition_level = entries.repetition_level + 1;
  const std::size_t size = entries.definition_levels.size() - filled_lists + elements;
  out.definition_levels.assign(size, out.definition_level);
  out.repetition_levels.assign(size, out.repetition_level);
  out.rows.resize(elements);
  std::size_t next_list = 0;
  std::size_t place = 0;
  std::uint32_t* next_row = out.rows.data();
  for (std::size_t i = 0; i < entries.definition_levels.size(); ++i) {
    const std::uint16_t level = entries.definition_levels[i];
    const ListEntry entry = level == entries.definition_level
                                ? list.Get<ListEntry>(entries.rows[next_list++])
                                : ListEntry{};
    out.repetition_levels[place] = entries.repetition_level > 0 ? entries.repetition_levels[i] : 0;
    if (entry.length == 0) {
      out.definition_levels[place++] = level;
      continue;
    }
    std::iota(next_row, next_row + entry.length, static_cast<std::uint32_t>(entry.offset));
    next_row += entry.length;
    place += entry.length;
  }
  return out;
}

class ColumnShredder {
 public:
  ColumnShredder(const std::string& name, const LeafVisitor& visit) : name_(name), visit_(visit) {}

  void ShredField(const ColumnView& column, const FieldId* id, Entries entries) const {
    if (!IsRequired(id)) {
      DropNulls(column, entries);
    }
    ShredDefined(column, id, entries);
  }

 private:
  void ShredDefined(const ColumnView& column, const FieldId* id, const Entries& entries) const {
    switch (column.type.kind()) {
      case TypeKind::kArray:
        return ShredField(column.children[0], MemberOf(id, 0), Expand(column, entries));
      case TypeKind::kMap:
        return ShredPairs(column.children[0], MemberOf(id, 0), Expand(column, entries));
      case TypeKind::kStruct:
        for (std::size_t i = 0; i < column.children.size(); ++i) {
          ShredField(column.children[i], MemberOf(id, i), entries);
        }
        return;
      default:
        return visit_(column, entries);
    }
  }

  void ShredPairs(const ColumnView& pairs, const FieldId* id, Entries entries) const {
    const ColumnView& keys = pairs.children[0];
    if (keys.validity != nullptr &&
        std::ranges::any_of(entries.rows, [&](std::uint32_t row) { return keys.IsNull(row); })) {
      throw Error(
          ErrorCode::kInvalid,
          fmt::format("a map in column {} has a NULL key, which Parquet cannot hold", name_));
    }
    ShredDefined(keys, MemberOf(id, 0), entries);
    ShredField(pairs.children[1], MemberOf(id, 1), std::move(entries));
  }

  const std::string& name_;
  const LeafVisitor& visit_;
};

}  // namespace

void Shred(const FileLayout& layout, const Batch& batch, const LeafVisitor& visit) {
  Entries all{.definition_levels = std::vector<std::uint16_t>(batch.rows),
              .rows = std::vector<std::uint32_t>(batch.rows)};
  std::iota(all.rows.begin(), all.rows.end(), 0);
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    ColumnShredder(layout.columns[i].name, visit)
        .ShredField(batch.columns[i], MemberOf(layout.ids ? &layout.ids->row : nullptr, i), all);
  }
}

}  // namespace skep::parquet
