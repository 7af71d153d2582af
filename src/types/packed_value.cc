#include "types/packed_value.h"

#include <cstdint>
#include <cstring>

// A byte says whether the value is there. A list or a string then has its size.

namespace skep {
namespace {

void AppendPackedSize(std::string& out, std::size_t size) {
  const auto narrow = static_cast<std::uint32_t>(size);
  out.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
}

std::size_t TakePackedSize(const char*& cursor) {
  std::uint32_t size = 0;
  std::memcpy(&size, cursor, sizeof size);
  cursor += sizeof size;
  return size;
}

}  // namespace

void AppendPacked(std::string& out, const ColumnView& column, std::size_t row) {
  out += static_cast<char>(!column.IsNull(row));
  if (column.IsNull(row)) {
    return;
  }
  const Physical physical = column.type.physical();
  if (physical == Physical::kList) {
    const auto entry = column.Get<ListEntry>(row);
    AppendPackedSize(out, entry.length);
    for (std::size_t i = 0; i < entry.length; ++i) {
      AppendPacked(out, column.children[0], entry.offset + i);
    }
  } else if (physical == Physical::kStruct) {
    for (const ColumnView& field : column.children) {
      AppendPacked(out, field, row);
    }
  } else if (physical == Physical::kString) {
    AppendPackedSize(out, column.Get<std::string_view>(row).size());
    out += column.Get<std::string_view>(row);
  } else {
    const std::size_t width = WidthOf(physical);
    out.append(reinterpret_cast<const char*>(column.data) + column.Slot(row) * width, width);
  }
}

void TakePacked(const char*& cursor, ColumnWriter& column, std::size_t row, UnpackedText text) {
  const Physical physical = column.type().physical();
  if (*cursor++ == 0) {
    column.SetNull(row);
  } else if (physical == Physical::kList) {
    const std::size_t length = TakePackedSize(cursor);
    const std::size_t first = column.SetList(row, length);
    for (std::size_t i = 0; i < length; ++i) {
      TakePacked(cursor, column.child(0), first + i, text);
    }
  } else if (physical == Physical::kStruct) {
    for (std::size_t i = 0; i < column.type().children().size(); ++i) {
      TakePacked(cursor, column.child(i), row, text);
    }
  } else if (physical == Physical::kString) {
    const std::size_t size = TakePackedSize(cursor);
    const std::string_view bytes(cursor, size);
    text == UnpackedText::kCopied ? column.Set(row, bytes) : column.Set(row, StringRef(bytes));
    cursor += size;
  } else {
    const std::size_t width = WidthOf(physical);
    CopyText(reinterpret_cast<char*>(column.data()) + row * width, {cursor, width});
    cursor += width;
  }
}

}  // namespace skep
