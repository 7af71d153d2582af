#include "table/write/batch_slices.h"

#include <array>
#include <numeric>

namespace skep {
namespace {

constexpr std::size_t kSliceBytes = 4 << 20;

std::size_t BytesOfRows(const ColumnView& column, std::size_t first, std::size_t end) {
  const Physical physical = column.type.physical();
  std::size_t bytes = (end - first) * WidthOf(physical);
  if (physical == Physical::kString) {
    for (std::size_t row = first; row < end; ++row) {
      bytes += column.IsNull(row) ? 0 : column.Get<std::string_view>(row).size();
    }
  } else if (physical == Physical::kStruct) {
    for (const ColumnView& field : column.children) {
      bytes += BytesOfRows(field, first, end);
    }
  } else if (physical == Physical::kList) {
    ListEntry adjacent{};  // Most lists lie end to end, and are measured together.
    for (std::size_t row = first; row < end; ++row) {
      const ListEntry entry = column.IsNull(row) ? ListEntry{} : column.Get<ListEntry>(row);
      if (entry.length > 0 && entry.offset != adjacent.offset + adjacent.length) {
        bytes +=
            BytesOfRows(column.children[0], adjacent.offset, adjacent.offset + adjacent.length);
        adjacent = {entry.offset, 0};
      }
      adjacent.length += entry.length;
    }
    bytes += BytesOfRows(column.children[0], adjacent.offset, adjacent.offset + adjacent.length);
  }
  return bytes;
}

void DropFirstRows(ColumnView& column, std::size_t count) {
  static constexpr auto kEveryRow = [] {
    std::array<std::uint32_t, kBatchRows> rows{};
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }();
  column.selection = (column.selection != nullptr ? column.selection : kEveryRow.data()) + count;
  if (column.type.physical() == Physical::kStruct) {
    for (ColumnView& field : column.children) {
      DropFirstRows(field, count);
    }
  }
}

}  // namespace

void ForEachSlice(const Batch& batch, const std::function<void(const Batch&)>& visit) {
  std::size_t bytes = 0;
  for (const ColumnView& column : batch.columns) {
    bytes += BytesOfRows(column, 0, batch.rows);
  }
  if (bytes <= 2 * kSliceBytes || batch.rows == 1) {
    return visit(batch);
  }
  const std::size_t step = std::max<std::size_t>(batch.rows * kSliceBytes / bytes, 1);
  Batch slice = batch;
  for (std::size_t first = 0; first < batch.rows; first += step) {
    for (std::size_t i = 0; first > 0 && i < slice.columns.size(); ++i) {
      DropFirstRows(slice.columns[i], step);
    }
    slice.rows = std::min(step, batch.rows - first);
    ForEachSlice(slice, visit);  // The rows may differ in size.
  }
}

}  // namespace skep
