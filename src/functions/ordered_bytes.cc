#include "functions/ordered_bytes.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <ranges>

#include "functions/kernel.h"

namespace skep {
namespace {

// A row of a column, read as a Value is, but with no copy.
class Cell {
 public:
  Cell(const ColumnView& column, std::size_t row) : column_(column), row_(row) {}

  bool is_null() const { return column_.IsNull(row_); }
  Text string() const { return column_.Get<Text>(row_); }
  bool boolean() const { return column_.Get<bool>(row_); }
  Int128 integer() const { return column_.GetInteger(row_); }
  double real() const {
    return column_.type.kind() == TypeKind::kFloat ? column_.Get<float>(row_)
                                                   : column_.Get<double>(row_);
  }

  auto items() const {
    const bool is_list = column_.type.physical() == Physical::kList;
    const auto entry =
        is_list ? column_.Get<ListEntry>(row_) : ListEntry{0, column_.children.size()};
    return std::views::iota(entry.offset, entry.offset + entry.length) |
           std::views::transform([this, is_list](std::size_t i) {
             return is_list ? Cell(column_.children[0], i) : Cell(column_.children[i], row_);
           });
  }

 private:
  const ColumnView& column_;
  std::size_t row_;
};

// A zero byte is marked, so that the terminator sorts before any longer text.
void AppendOrderedText(TextBuffer& out, Text text) {
  for (std::size_t zero = 0; (zero = FindByte(text, '\0')) != Text::npos;) {
    out += text.substr(0, zero + 1);
    out += '\xFF';
    text.remove_prefix(zero + 1);
  }
  out += text;
  out += '\0';
  out += '\x01';
}

void AppendOrderedNumber(TextBuffer& out, Int128 number, std::size_t width) {
  char* const bytes = out.Extend(width);
  for (std::size_t i = width; i-- > 0; number >>= 8) {
    bytes[i] = static_cast<char>(i == 0 ? number ^ 0x80 : number);
  }
}

template <class ValueOrCell>
void AppendOrdered(TextBuffer& out, const ValueOrCell& value, const Type& type, bool nulls_last) {
  out += static_cast<char>(value.is_null() == nulls_last);
  if (value.is_null()) {
    return;
  }
  switch (const Physical physical = type.physical()) {
    case Physical::kString:
      return AppendOrderedText(out, value.string());
    case Physical::kBool:
      out += static_cast<char>(value.boolean());
      return;
    case Physical::kFloat:
    case Physical::kDouble: {
      // The sum is never -0.
      const auto bits =
          std::isnan(value.real()) ? INT64_MAX : std::bit_cast<std::int64_t>(value.real() + 0.0);
      return AppendOrderedNumber(out, bits < 0 ? bits ^ INT64_MAX : bits, sizeof bits);
    }
    case Physical::kList:
      for (const auto& item : value.items()) {
        out += '\x01';
        AppendOrdered(out, item, type.element(), nulls_last);
      }
      out += '\0';
      return;
    case Physical::kStruct:
      for (auto field = type.children().begin(); const auto& item : value.items()) {
        AppendOrdered(out, item, field++->type, nulls_last);
      }
      return;
    default:
      return AppendOrderedNumber(out, value.integer(), WidthOf(physical));
  }
}

}  // namespace

void AppendOrderedBytes(std::string& out, const Value& value, const Type& type, bool nulls_last) {
  TextBuffer bytes;
  AppendOrdered(bytes, value, type, nulls_last);
  out += Text(bytes);
}

void AppendOrderedBytes(TextBuffer& out, const ColumnView& column, std::size_t row,
                        bool nulls_last) {
  AppendOrdered(out, Cell(column, row), column.type, nulls_last);
}

BoundFunction BindOrderedBytes(const Type& type) {
  auto encode = [bytes = TextBuffer()](Columns arguments, std::size_t row,
                                       ColumnWriter& out) mutable {
    bytes.clear();
    AppendOrderedBytes(bytes, arguments[0], row);
    out.Set(row, bytes);
  };
  return {"ordered", {type}, TypeKind::kBinary, Form::kKernel, EachValidRow(std::move(encode))};
}

}  // namespace skep
