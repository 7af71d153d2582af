#include "types/value_text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <limits>

#include <absl/strings/charset.h>
#include <absl/strings/escaping.h>
#include <fmt/compile.h>

#include "base/strings.h"
#include "skep/error.h"
#include "types/column_writer.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/utf8.h"

namespace skep {
namespace {

// Lays out d.ddd x 10^exponent as Java does: plainly from 0.001 up to 10^7.
void AppendJavaDigits(std::string& out, std::string_view digits, int exponent) {
  digits = digits.substr(0, digits.find_last_not_of('0') + 1);
  const bool plain = exponent >= -3 && exponent < 7;
  if (plain && exponent < 0) {
    out.append("0.00", 1 - exponent);
    out += digits;
    return;
  }
  const std::size_t whole = plain ? exponent + 1 : 1;
  out += digits.substr(0, whole);
  if (digits.size() > whole) {
    out += '.';
    out += digits.substr(whole);
  } else {
    out.append(whole - digits.size(), '0');
    out += ".0";
  }
  if (!plain) {
    out += 'E';
    AppendInteger(out, exponent);
  }
}

// Java 8 does not look for the shortest digits of a whole number. It rounds away only those that
// lie well below the type's precision, so the float 2^30 is 1.07374182E9.
void AppendWholeReal(std::string& out, std::uint64_t value, int significant_bits) {
  const int spare_bits = static_cast<int>(std::bit_width(value)) - significant_bits - 2;
  if (spare_bits > 0) {
    const auto unit =
        static_cast<std::uint64_t>(PowerOfTen(CountDigits(Int128{1} << spare_bits) - 1));
    value = (value + unit / 2) / unit * unit;
  }
  const fmt::format_int digits(value);
  AppendJavaDigits(out, {digits.data(), digits.size()}, static_cast<int>(digits.size()) - 1);
}

template <class T>
void AppendReal(std::string& out, T value) {
  if (std::isnan(value)) {
    out += "NaN";
    return;
  }
  if (std::signbit(value)) {
    out += '-';
    value = -value;
  }
  if (value == 0 || std::isinf(value)) {
    out += value == 0 ? "0.0" : "Infinity";
    return;
  }
  if (value < T{0x1p63} && static_cast<T>(static_cast<std::int64_t>(value)) == value) {
    return AppendWholeReal(out, static_cast<std::int64_t>(value), std::numeric_limits<T>::digits);
  }
  char text[32];
  constexpr auto kFormat = std::chars_format::scientific;
  // Java shows two digits of the very smallest value, though one would identify it.
  char* end = value == std::numeric_limits<T>::denorm_min()
                  ? std::to_chars(text, std::end(text), value, kFormat, 1).ptr
                  : std::to_chars(text, std::end(text), value, kFormat).ptr;
  char* mark = end[-4] == 'e' ? end - 4 : end - 5;
  int exponent = 0;
  std::from_chars(mark + 2, end, exponent);
  char* first = text;
  if (text[1] == '.') {
    text[1] = text[0];
    ++first;
  }
  AppendJavaDigits(out, {first, mark}, mark[1] == '-' ? -exponent : exponent);
}

template <class T>
std::optional<T> ParseUnsignedReal(std::string_view text) {
  if (text == "NaN") {
    return std::numeric_limits<T>::quiet_NaN();
  }
  if (text == "Infinity") {
    return std::numeric_limits<T>::infinity();
  }
  if (text.empty() || (!IsDigit(text[0]) && text[0] != '.')) {
    return std::nullopt;
  }
  if (const char last = text.back(); last == 'd' || last == 'D' || last == 'f' || last == 'F') {
    text.remove_suffix(1);
  }
  const bool hex = text.size() > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
  if (hex && (text.find_first_of("pP") == std::string_view::npos || text[2] == '-')) {
    return std::nullopt;
  }
  T value = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (hex ? 2 : 0), text.end(), value,
                      hex ? std::chars_format::hex : std::chars_format::general);
  if (end != text.end() || error == std::errc::invalid_argument) {
    return std::nullopt;
  }
  if (error == std::errc::result_out_of_range) {
    const bool tiny = std::strtod(std::string(text).c_str(), nullptr) < 1;
    return tiny ? 0 : std::numeric_limits<T>::infinity();
  }
  return value;
}

template <class T>
std::optional<T> ParseReal(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') {
    text.remove_prefix(1);
  }
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') {
    text.remove_suffix(1);
  }
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  const std::optional<T> value = ParseUnsignedReal<T>(text);
  return value && negative ? -*value : value;
}

// Hive also takes the two digits of the alphabet for URLs.
constexpr absl::CharSet kBase64Digits = absl::CharSet::AsciiAlphanumerics() | absl::CharSet("+/-_");

void AppendZonedTimestamp(std::string& out, Int128 instant, const TimeZone& zone) {
  AppendTimestamp(out, zone.ToWallClock(instant));
  out += instant % kNanosPerSecond == 0 ? ".0 " : " ";
  out += zone.name();
}

void AppendPrimitive(std::string& out, const ColumnView& column, std::size_t row,
                     const TimeZone& zone) {
  switch (column.type.kind()) {
    case TypeKind::kBoolean:
      out += column.Get<bool>(row) ? "true" : "false";
      return;
    case TypeKind::kFloat:
      return AppendFloat(out, column.Get<float>(row));
    case TypeKind::kDouble:
      return AppendDouble(out, column.Get<double>(row));
    case TypeKind::kDecimal:
      return AppendDecimal(out, column.GetInteger(row), column.type.scale());
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kBinary:
      out += column.Get<std::string_view>(row);
      return;
    case TypeKind::kChar:
      return AppendPadded(out, column.Get<std::string_view>(row), column.type.length());
    case TypeKind::kDate:
      return AppendDate(out, column.Get<std::int32_t>(row));
    case TypeKind::kTimestamp:
      return AppendTimestamp(out, column.Get<Int128>(row));
    case TypeKind::kTimestampLocalTz:
      return AppendZonedTimestamp(out, column.Get<Int128>(row), zone);
    case TypeKind::kIntervalYearMonth:
      return AppendYearMonthInterval(out, column.Get<std::int32_t>(row));
    case TypeKind::kIntervalDayTime:
      return AppendDayTimeInterval(out, column.Get<Int128>(row));
    default:
      return AppendInteger(out, static_cast<std::int64_t>(column.GetInteger(row)));
  }
}

void AppendJson(std::string& out, const ColumnView& column, std::size_t row, const TimeZone& zone);

void AppendJsonList(std::string& out, const ColumnView& column, std::size_t row,
                    const TimeZone& zone) {
  const bool is_map = column.type.kind() == TypeKind::kMap;
  const auto entry = column.Get<ListEntry>(row);
  const ColumnView& elements = column.children[0];
  out += is_map ? '{' : '[';
  for (std::size_t i = entry.offset; i < entry.offset + entry.length; ++i) {
    out += i == entry.offset ? "" : ",";
    if (is_map) {
      AppendJson(out, elements.children[0], i, zone);
      out += ':';
    }
    AppendJson(out, is_map ? elements.children[1] : elements, i, zone);
  }
  out += is_map ? '}' : ']';
}

void AppendJsonStruct(std::string& out, const ColumnView& column, std::size_t row,
                      const TimeZone& zone) {
  out += '{';
  if (column.type.kind() == TypeKind::kUnion) {
    const auto tag = column.children[0].Get<std::uint8_t>(row);
    AppendInteger(out, tag);
    out += ':';
    AppendJson(out, column.children.at(tag + 1), row, zone);
  } else {
    for (std::size_t i = 0; i < column.children.size(); ++i) {
      out += i == 0 ? "\"" : ",\"";
      out += column.type.children()[i].name;
      out += "\":";
      AppendJson(out, column.children[i], row, zone);
    }
  }
  out += '}';
}

void AppendJson(std::string& out, const ColumnView& column, std::size_t row, const TimeZone& zone) {
  const Type& type = column.type;
  if (column.IsNull(row)) {
    out += "null";
  } else if (type.physical() == Physical::kList) {
    AppendJsonList(out, column, row, zone);
  } else if (type.physical() == Physical::kStruct) {
    AppendJsonStruct(out, column, row, zone);
  } else if (type.kind() == TypeKind::kDecimal) {
    AppendTrimmedDecimal(out, column.GetInteger(row), type.scale());
  } else if (type.IsText()) {
    const auto text = column.Get<std::string_view>(row);
    AppendJsonString(out, text);
    if (type.kind() == TypeKind::kChar) {
      const std::size_t length = type.length();
      out.insert(out.size() - 1, length - std::min(length, CountCharacters(text)), ' ');
    }
  } else {
    const bool quoted =
        type.kind() >= TypeKind::kDate && type.kind() <= TypeKind::kTimestampLocalTz;
    out += quoted ? "\"" : "";
    AppendPrimitive(out, column, row, zone);
    out += quoted ? "\"" : "";
  }
}

}  // namespace

void AppendInteger(std::string& out, std::int64_t value) {
  const fmt::format_int digits(value);
  out.append(digits.data(), digits.size());
}

void AppendDouble(std::string& out, double value) {
  AppendReal(out, value);
}
void AppendFloat(std::string& out, float value) {
  AppendReal(out, value);
}

std::optional<double> ParseDouble(std::string_view text) {
  return ParseReal<double>(text);
}
std::optional<float> ParseFloat(std::string_view text) {
  return ParseReal<float>(text);
}

std::optional<std::int64_t> ParseHiveInteger(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  if (text.empty()) {
    return std::nullopt;
  }
  constexpr std::uint64_t kLimit = std::uint64_t{1} << 63;
  std::uint64_t value = 0;
  std::size_t i = 0;
  for (; i < text.size() && IsDigit(text[i]); ++i) {
    if (value > kLimit / 10) {
      return std::nullopt;
    }
    value = value * 10 + (text[i] - '0');
  }
  if (i < text.size() && (text[i] != '.' || !std::ranges::all_of(text.substr(i + 1), IsDigit))) {
    return std::nullopt;
  }
  if (value > kLimit - (negative ? 0 : 1)) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(negative ? -value : value);
}

void AppendBase64(std::string& out, std::string_view bytes) {
  out += absl::Base64Escape(bytes);
}

bool IsBase64Digit(char c) {
  return kBase64Digits.contains(c);
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  static constexpr absl::CharSet kAllowed = kBase64Digits | absl::CharSet("= \t\r\n");
  if (!std::ranges::all_of(text, [](char c) { return kAllowed.contains(c); })) {
    return std::nullopt;
  }
  std::string bytes;
  if (absl::Base64Unescape(text, &bytes)) {
    return bytes;
  }
  // Hive is more lenient: it stops at the first '=', and drops a last digit that makes no byte.
  std::string digits(text.substr(0, text.find('=')));
  std::erase_if(digits, [](char c) { return c <= ' '; });
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  digits.resize(digits.size() - (digits.size() % 4 == 1 ? 1 : 0));
  Check(absl::Base64Unescape(digits, &bytes), "Base64 digits can be decoded");
  return bytes;
}

void AppendJsonString(std::string& out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const std::size_t index = kEscaped.find(c); index != std::string_view::npos) {
      out += '\\';
      out += kLetters[index];
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<int>(c));
    }
  }
  out += '"';
}

void AppendDisplayText(std::string& out, const ColumnView& column, std::size_t row,
                       const TimeZone& zone) {
  if (column.IsNull(row)) {
    out += "NULL";
  } else if (column.type.IsNested()) {
    AppendJson(out, column, row, zone);
  } else {
    AppendPrimitive(out, column, row, zone);
  }
}

std::string DisplayText(const Value& value, const Type& type, const TimeZone& zone) {
  ColumnBuffer column(type, 1);
  column.SetValue(0, value);
  std::string text;
  AppendDisplayText(text, column.View(), 0, zone);
  return text;
}

}  // namespace skep
