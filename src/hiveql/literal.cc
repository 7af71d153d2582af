#include "hiveql/literal.h"

#include <charconv>
#include <cstdint>
#include <utility>

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "base/strings.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep::hiveql {
namespace {

// Appends what the escape at the start of `text` stands for, and returns its length.
std::size_t AppendEscape(std::string& out, std::string_view text) {
  std::string_view rest = text;
  if (const std::optional<std::int32_t> code_point = TakeUnicodeEscape(rest)) {
    AppendCodePoint(out, *code_point);
    return text.size() - rest.size();
  }
  const std::string_view digits = text.substr(1, 3);
  if (unsigned code = 0;
      digits.size() == 3 &&
      std::from_chars(digits.begin(), digits.end(), code, 8).ptr == digits.end() && code < 0x80) {
    out += static_cast<char>(code);
    return 4;
  }
  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr std::string_view kMeanings("\0\b\n\r\t\x1A", kLetters.size());
  const char letter = text[1];
  if (letter == '%' || letter == '_') {
    out += '\\';  // Kept for LIKE.
  }
  const std::size_t index = kLetters.find(letter);
  out += index == std::string_view::npos ? letter : kMeanings[index];
  return 2;
}

template <class T>
ast::Literal SuffixedInteger(std::string_view text, TypeKind kind) {
  const std::optional<std::int64_t> value = ParseInt64(text.substr(0, text.size() - 1));
  if (!value || !std::in_range<T>(*value)) {
    throw Error(ErrorCode::kSyntax,
                fmt::format("{} is too large for a {}", ToUpper(text), Type(kind).ToString()),
                "Drop the suffix, or use CAST.");
  }
  return {Value::Integer(*value), kind};
}

ast::Literal DoubleLiteral(std::string_view text) {
  const std::optional<double> value = ParseDouble(text);
  if (!value) {
    throw Error(ErrorCode::kSyntax, fmt::format("{} is not a valid number", text));
  }
  return {Value::Real(*value), TypeKind::kDouble};
}

std::optional<ast::Literal> DecimalLiteral(std::string_view text) {
  const std::optional<ExactDecimal> decimal = ParseExactDecimal(text);
  if (!decimal) {
    return std::nullopt;
  }
  return ast::Literal{Value::Integer(decimal->unscaled), decimal->type};
}

template <class T>
std::optional<ast::Literal> IntegerLiteral(const std::optional<T>& value, TypeKind kind) {
  if (!value) {
    return std::nullopt;
  }
  return ast::Literal{Value::Integer(*value), kind};
}

std::optional<Int128> WholeUnits(std::string_view text, std::int64_t size) {
  const std::optional<std::int64_t> count = ParseInt64(text);
  if (!count || !std::in_range<std::int32_t>(*count)) {
    return std::nullopt;
  }
  return Int128{*count} * size;
}

}  // namespace

std::string UnescapeString(std::string_view quoted) {
  std::string_view rest = quoted.substr(1, quoted.size() - 2);
  std::string text;
  for (std::size_t escape = 0; (escape = rest.find('\\')) != std::string_view::npos;) {
    text += rest.substr(0, escape);
    rest.remove_prefix(escape);
    rest.remove_prefix(AppendEscape(text, rest));
  }
  text += rest;
  return text;
}

std::string UnquoteName(std::string_view quoted) {
  std::string name;
  for (std::size_t i = 1; i + 1 < quoted.size(); i += quoted[i] == quoted.front() ? 2 : 1) {
    name += quoted[i];
  }
  return name;
}

ast::Literal NumberLiteral(std::string_view text) {
  if (text.ends_with("bd")) {
    // Hive makes a NULL of a decimal that is too large.
    return DecimalLiteral(text.substr(0, text.size() - 2))
        .value_or(ast::Literal{Value(), Type::Decimal(1, 0)});
  }
  switch (text.back()) {
    case 'y':
      return SuffixedInteger<std::int8_t>(text, TypeKind::kTinyInt);
    case 's':
      return SuffixedInteger<std::int16_t>(text, TypeKind::kSmallInt);
    case 'l':
      return SuffixedInteger<std::int64_t>(text, TypeKind::kBigInt);
    case 'd':
      return DoubleLiteral(text.substr(0, text.size() - 1));
    default:
      break;
  }
  if (const std::optional<std::int64_t> value = ParseInt64(text)) {
    return {Value::Integer(*value),
            std::in_range<std::int32_t>(*value) ? TypeKind::kInt : TypeKind::kBigInt};
  }
  if (text.find('e') == std::string_view::npos) {
    if (std::optional<ast::Literal> decimal = DecimalLiteral(text)) {
      return *std::move(decimal);
    }
  }
  return DoubleLiteral(text);
}

std::string DecodeHex(std::string_view digits) {
  std::string bytes;
  if (!absl::HexStringToBytes(digits, &bytes)) {
    throw Error(ErrorCode::kSyntax, "expected pairs of hexadecimal digits after 0x");
  }
  return bytes;
}

std::string DecodeCharset(std::string_view charset, std::string_view bytes) {
  std::string name(charset);
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  if (name == "iso88591" || name == "latin1") {
    std::string text;
    AppendFromLatin1(text, bytes);
    return text;
  }
  if (name != "utf8" && name != "usascii" && name != "ascii") {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("Skep does not support literals in {}", ToUpper(charset)),
                "Write the text as an ordinary string, in UTF-8.");
  }
  if (!IsValidUtf8(bytes) || (name != "utf8" && CountCharacters(bytes) != bytes.size())) {
    throw Error(ErrorCode::kSyntax, fmt::format("the literal is not valid {}", ToUpper(charset)));
  }
  return std::string(bytes);
}

ast::Literal DateLiteral(std::string_view text) {
  if (auto literal = IntegerLiteral(ParseDate(Trim(text)), TypeKind::kDate)) {
    return *std::move(literal);
  }
  throw Error(ErrorCode::kSyntax, fmt::format("{} is not a date", QuoteString(text)),
              "Write it as DATE '2024-05-06'.");
}

ast::Literal TimestampLiteral(std::string_view text) {
  const std::optional<Int128> nanos = ParseTimestamp(Trim(text), /*allow_bare_date=*/true);
  if (auto literal = IntegerLiteral(nanos, TypeKind::kTimestamp)) {
    return *std::move(literal);
  }
  throw Error(ErrorCode::kSyntax, fmt::format("{} is not a timestamp", QuoteString(text)),
              "Write it as TIMESTAMP '2024-05-06 07:08:09'.");
}

std::optional<ast::Literal> IntervalLiteral(std::string_view text, std::string_view unit) {
  if (unit == "year_month") {
    return IntegerLiteral(ParseYearMonthInterval(text), TypeKind::kIntervalYearMonth);
  }
  if (unit == "year" || unit == "month") {
    const std::optional<Int128> months = WholeUnits(text, unit == "year" ? 12 : 1);
    if (months && *months != static_cast<std::int32_t>(*months)) {
      return std::nullopt;
    }
    return IntegerLiteral(months, TypeKind::kIntervalYearMonth);
  }
  std::optional<Int128> nanos;
  if (unit == "day_time") {
    nanos = ParseDayTimeInterval(text);
  } else if (unit == "second") {
    nanos = ParseDecimal(text, /*precision=*/19, /*scale=*/9);
  } else if (unit == "day") {
    nanos = WholeUnits(text, kNanosPerDay);
  } else {
    nanos = WholeUnits(text, (unit == "hour" ? 3600 : 60) * kNanosPerSecond);
  }
  return IntegerLiteral(nanos, TypeKind::kIntervalDayTime);
}

}  // namespace skep::hiveql
