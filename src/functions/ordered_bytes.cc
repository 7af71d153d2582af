#include "functions/ordered_bytes.h"

#include <bit>
#include <cmath>
#include <cstdint>

#include "functions/kernel.h"

namespace skep {
namespace {

// A zero byte is marked, so that the terminator sorts before any longer text.
void AppendText(std::string& out, std::string_view text) {
  for (const char c : text) {
    out += c;
    if (c == '\0') {
      out += '\xFF';
    }
  }
  out += {'\0', '\x01'};
}

void AppendNumber(std::string& out, Int128 number, std::size_t width) {
  const std::size_t first = out.size();
  for (std::size_t byte = width; byte-- > 0;) {
    out += static_cast<char>(number >> (8 * byte));
  }
  out[first] = static_cast<char>(out[first] ^ 0x80);
}

}  // namespace

void AppendOrderedBytes(std::string& out, const Value& value, const Type& type, bool nulls_last) {
  out += static_cast<char>(value.is_null() == nulls_last);
  if (value.is_null()) {
    return;
  }
  switch (type.physical()) {
    case Physical::kString:
      return AppendText(out, value.string());
    case Physical::kBool:
      out += static_cast<char>(value.boolean());
      return;
    case Physical::kFloat:
    case Physical::kDouble: {
      // The sum is never -0.
      const auto bits =
          std::isnan(value.real()) ? INT64_MAX : std::bit_cast<std::int64_t>(value.real() + 0.0);
      return AppendNumber(out, bits < 0 ? bits ^ INT64_MAX : bits, sizeof bits);
    }
    case Physical::kList:
      for (const Value& item : value.items()) {
        out += '\x01';
        AppendOrderedBytes(out, item, type.element(), nulls_last);
      }
      out += '\0';
      return;
    case Physical::kStruct:
      for (std::size_t i = 0; i < value.items().size(); ++i) {
        AppendOrderedBytes(out, value.items()[i], type.children()[i].type, nulls_last);
      }
      return;
    default:
      return AppendNumber(out, value.integer(), WidthOf(type.physical()));
  }
}

BoundFunction BindOrderedBytes(const Type& type) {
  auto encode = [bytes = std::string()](Columns arguments, std::size_t row,
                                        ColumnWriter& out) mutable {
    bytes.clear();
    AppendOrderedBytes(bytes, arguments[0].GetValue(row), arguments[0].type);
    out.Set(row, bytes);
  };
  return {"ordered", {type}, TypeKind::kBinary, Form::kKernel, EachValidRow(std::move(encode))};
}

}  // namespace skep
