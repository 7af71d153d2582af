#include "table/write/packed_rows.h"

#include <bit>
#include <cstring>
#include <type_traits>

#include "types/packed_value.h"

// A row is its size, then its values. A number is a byte that says whether it is there, then its
// own bytes either way. A string or a nested value is its size, or kNullSize, then its bytes.

namespace skep {
namespace {

using Size = std::uint32_t;
constexpr Size kNullSize = ~Size{0};

template <class T>
void Put(char*& cursor, T value) {
  std::memcpy(cursor, &value, sizeof value);
  cursor += sizeof value;
}

template <class T>
T Take(const char*& cursor) {
  T value;
  std::memcpy(&value, cursor, sizeof value);
  cursor += sizeof value;
  return value;
}

void PutBytes(char*& cursor, std::string_view bytes) {
  Put(cursor, static_cast<Size>(bytes.size()));
  CopyText(cursor, bytes);
  cursor += bytes.size();
}

template <class T>
void ScatterColumn(const ColumnView& source, std::span<char*> targets) {
  // A copy, which the compiler knows that writing bytes does not change.
  const ColumnView column{
      .data = source.data, .selection = source.selection, .validity = source.validity};
  for (std::size_t row = 0; row < targets.size(); ++row) {
    char* cursor = targets[row];
    const bool present = !column.IsNull(row);
    if constexpr (!std::is_same_v<T, std::string_view>) {
      Put(cursor, present);
      Put(cursor, present ? column.Get<T>(row) : T{});
    } else if (present) {
      PutBytes(cursor, column.Get<T>(row));
    } else {
      Put(cursor, kNullSize);
    }
    targets[row] = cursor;
  }
}

template <class T>
void GatherColumn(std::span<const char*> cursors, ColumnBuffer& column) {
  for (std::size_t row = 0; row < cursors.size(); ++row) {
    const char* cursor = cursors[row];
    bool present = true;
    if constexpr (std::is_same_v<T, std::string_view>) {
      Size size = Take<Size>(cursor);
      present = size != kNullSize;
      size = present ? size : 0;
      column.Set(row, StringRef({cursor, size}));
      cursor += size;
    } else {
      present = Take<bool>(cursor);
      column.Set(row, Take<T>(cursor));
    }
    if (!present) {
      column.SetNull(row);
    }
    cursors[row] = cursor;
  }
}

}  // namespace

std::span<const std::uint32_t> RowPacker::Measure(std::span<const ColumnView> columns,
                                                  std::size_t rows) {
  columns_ = columns;
  nested_.resize(columns.size());
  Size fixed = sizeof(Size);
  for (const ColumnView& column : columns) {
    const bool sized = column.type.IsNested() || column.type.physical() == Physical::kString;
    fixed += sized ? sizeof(Size) : 1 + WidthOf(column.type.physical());
  }
  sizes_.assign(rows, fixed);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ColumnView& column = columns[i];
    if (column.type.IsNested()) {
      nested_[i].resize(rows);
      for (std::size_t row = 0; row < rows; ++row) {
        nested_[i][row].clear();
        AppendPacked(nested_[i][row], column, row);
        sizes_[row] += nested_[i][row].size();
      }
    } else if (column.type.physical() == Physical::kString) {
      for (std::size_t row = 0; row < rows; ++row) {
        sizes_[row] += column.IsNull(row) ? 0 : column.Get<std::string_view>(row).size();
      }
    }
  }
  return sizes_;
}

void RowPacker::Scatter(std::span<char*> targets) {
  for (std::size_t row = 0; row < targets.size(); ++row) {
    Put(targets[row], sizes_[row]);
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const ColumnView& column = columns_[i];
    if (!column.type.IsNested()) {
      VisitPrimitive(column.type.physical(),
                     [&]<class T>(T) { ScatterColumn<T>(column, targets); });
      continue;
    }
    for (std::size_t row = 0; row < targets.size(); ++row) {
      PutBytes(targets[row], nested_[i][row]);
    }
  }
}

const Batch& RowUnpacker::Next(std::string_view& bytes) {
  cursors_.clear();
  while (!bytes.empty() && cursors_.size() < kBatchRows) {
    const char* cursor = bytes.data();
    bytes.remove_prefix(Take<Size>(cursor));
    cursors_.push_back(cursor);
  }
  // Room for a full batch of every column would be too much for thousands of columns.
  if (cursors_.size() > capacity_) {
    capacity_ = std::bit_ceil(cursors_.size());
    columns_.clear();
    for (const Type& type : types_) {
      columns_.push_back(std::make_unique<ColumnBuffer>(type, capacity_));
    }
  }
  batch_.rows = cursors_.size();
  batch_.columns.clear();
  for (const auto& column : columns_) {
    column->Clear();
    if (column->type().IsNested()) {
      for (std::size_t row = 0; row < cursors_.size(); ++row) {
        cursors_[row] += sizeof(Size);
        TakePacked(cursors_[row], *column, row, UnpackedText::kBorrowed);
      }
    } else {
      VisitPrimitive(column->type().physical(),
                     [&]<class T>(T) { GatherColumn<T>(cursors_, *column); });
    }
    batch_.columns.push_back(column->View());
  }
  return batch_;
}

}  // namespace skep
