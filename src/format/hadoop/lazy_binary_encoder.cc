#include "format/hadoop/lazy_binary_encoder.h"

#include <bit>

#include <fmt/format.h>

#include "format/hadoop/lazy_binary_decoder.h"
#include "types/binary_forms.h"
#include "types/datetime.h"
#include "types/utf8.h"

namespace skep::hadoop {
namespace {

bool HasValue(const ColumnView& column, std::size_t row) {
  return !column.IsNull(row) && column.type.kind() != TypeKind::kVoid;
}

class BinaryEncoder {
 public:
  explicit BinaryEncoder(std::string& out) : out_(out) {}

  bool met_null_key() const { return met_null_key_; }

  void AppendFields(std::span<const ColumnView> fields, std::size_t row) {
    std::size_t flags = 0;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (i % 8 == 0) {
        flags = out_.size();
        out_ += '\0';
      }
      AppendFlagged(fields[i], row, flags, i % 8);
    }
  }

  // Without the size that comes before a string or a nested value inside another.
  void AppendBare(const ColumnView& column, std::size_t row) {
    switch (column.type.kind()) {
      case TypeKind::kBoolean:
      case TypeKind::kTinyInt:
        return AppendBigEndian(out_, column.Get<std::uint8_t>(row), 1);
      case TypeKind::kSmallInt:
        return AppendBigEndian(out_, column.Get<std::uint16_t>(row), 2);
      case TypeKind::kInt:
      case TypeKind::kDate:
      case TypeKind::kIntervalYearMonth:
        return AppendVariableLength(out_, column.Get<std::int32_t>(row));
      case TypeKind::kBigInt:
        return AppendVariableLength(out_, column.Get<std::int64_t>(row));
      case TypeKind::kFloat:
        return AppendBigEndian(out_, column.Get<std::uint32_t>(row), 4);
      case TypeKind::kDouble:
        return AppendBigEndian(out_, column.Get<std::uint64_t>(row), 8);
      case TypeKind::kDecimal:
        return AppendDecimal(column.GetInteger(row), column.type.scale());
      case TypeKind::kTimestamp:
      case TypeKind::kTimestampLocalTz:
        return AppendTimestampBytes(out_, column.Get<Int128>(row));
      case TypeKind::kIntervalDayTime: {
        const auto nanos = column.Get<Int128>(row);
        AppendVariableLength(out_, static_cast<std::int64_t>(nanos / kNanosPerSecond));
        return AppendVariableLength(out_, static_cast<std::int64_t>(nanos % kNanosPerSecond));
      }
      case TypeKind::kChar:
        return AppendPadded(out_, column.Get<std::string_view>(row), column.type.length());
      case TypeKind::kArray:
        return AppendElements(column.Get<ListEntry>(row), column.children);
      case TypeKind::kMap:
        return AppendElements(column.Get<ListEntry>(row), column.children[0].children);
      case TypeKind::kStruct:
        return AppendFields(column.children, row);
      case TypeKind::kUnion: {
        const auto tag = column.children[0].Get<std::uint8_t>(row);
        out_ += static_cast<char>(tag);
        return HasValue(column.children[tag + 1], row) ? Append(column.children[tag + 1], row)
                                                       : void();
      }
      default:
        out_ += column.Get<std::string_view>(row);
    }
  }

 private:
  void Append(const ColumnView& column, std::size_t row) {
    if (column.type.IsNested()) {
      const std::size_t start = out_.size();
      out_.append(4, '\0');
      AppendBare(column, row);
      std::string size;
      AppendBigEndian(size, out_.size() - start - 4);
      out_.replace(start, size.size(), size);
      return;
    }
    if (column.type.physical() == Physical::kString) {
      const auto text = column.Get<std::string_view>(row);
      const std::size_t padding =
          column.type.kind() == TypeKind::kChar ? column.type.length() - CountCharacters(text) : 0;
      AppendVariableLength(out_, static_cast<std::int64_t>(text.size() + padding));
    }
    AppendBare(column, row);
  }

  // Sets that bit of the flags which start at `flags`, if there is a value.
  bool AppendFlagged(const ColumnView& column, std::size_t row, std::size_t flags,
                     std::size_t bit) {
    if (!HasValue(column, row)) {
      return false;
    }
    out_[flags + bit / 8] = static_cast<char>(out_[flags + bit / 8] | 1 << bit % 8);
    Append(column, row);
    return true;
  }

  // An array has one part, and a map two.
  void AppendElements(ListEntry list, std::span<const ColumnView> parts) {
    AppendVariableLength(out_, static_cast<std::int64_t>(list.length));
    const std::size_t flags = out_.size();
    const std::size_t count = list.length * parts.size();
    out_.append((count + 7) / 8, '\0');
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t part = i % parts.size();
      if (!AppendFlagged(parts[part], list.offset + i / parts.size(), flags, i)) {
        met_null_key_ = met_null_key_ || (parts.size() == 2 && part == 0);
      }
    }
  }

  void AppendDecimal(Int128 unscaled, int scale) {
    for (; scale > 0 && unscaled % 10 == 0; --scale) {
      unscaled /= 10;
    }
    const std::string bytes = DecimalBytes(unscaled);
    AppendVariableLength(out_, scale);
    AppendVariableLength(out_, std::ssize(bytes));
    out_ += bytes;
  }

  std::string& out_;
  bool met_null_key_ = false;
};

void CheckKeys(const BinaryEncoder& encoder, const FileSchema& schema, text::Misfits& misfits) {
  if (encoder.met_null_key()) {
    misfits.Note(text::Misfit{
        fmt::format(
            "values written to {} hold a map with a NULL key, whose entry will not read back",
            schema.table),
        "Use STORED AS ORC or PARQUET, or leave such entries out."});
  }
}

}  // namespace

text::EncodedLines EncodeBinaryRows(const FileSchema& schema, const Batch& batch,
                                    text::Misfits& misfits) {
  text::EncodedLines rows;
  BinaryEncoder encoder(rows.text);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    encoder.AppendFields(batch.columns, row);
    rows.End();
  }
  CheckKeys(encoder, schema, misfits);
  return rows;
}

text::EncodedLines EncodeBinaryCells(const FileSchema& schema, const Batch& batch,
                                     std::size_t column, text::Misfits& misfits) {
  const ColumnView& values = batch.columns[column];
  const auto note = [&](std::string_view problem) {
    misfits.Note(text::Misfit{fmt::format("values of column {} of {} {}",
                                          schema.columns[column].name, schema.table, problem),
                              "Use STORED AS ORC or PARQUET, or the SerDe "
                              "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe."});
  };
  text::EncodedLines cells;
  BinaryEncoder encoder(cells.text);
  for (std::size_t row = 0; row < batch.rows; cells.End(), ++row) {
    if (!HasValue(values, row)) {
      continue;
    }
    const std::size_t start = cells.text.size();
    encoder.AppendBare(values, row);
    const std::string_view cell = std::string_view(cells.text).substr(start);
    if (cell.empty() && values.type == TypeKind::kString) {
      cells.text += kEmptyStringCell;
    } else if (cell.empty()) {
      note("are empty, and RCFile's binary SerDe can tell only an empty STRING from NULL");
    } else if (cell == kEmptyStringCell && values.type.IsText()) {
      note("are the byte 0xBF, which RCFile's binary SerDe reads as an empty string");
    }
  }
  CheckKeys(encoder, schema, misfits);
  return cells;
}

}  // namespace skep::hadoop
