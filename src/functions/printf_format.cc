#include "functions/printf_format.h"

#include <cmath>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/binding.h"
#include "functions/date_pattern.h"
#include "functions/digits.h"
#include "functions/java.h"
#include "functions/letters.h"
#include "types/decimal.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep {
namespace {

using enum TypeKind;

bool IsKind(const PrintfConversion& conversion, Text kinds) {
  return kinds.find(conversion.kind()) != Text::npos;
}

Text TakeRun(Text& format, Text choices) {
  const Text taken = format.substr(0, format.find_first_not_of(choices));
  format.remove_prefix(taken.size());
  return taken;
}

int TakeFormatNumber(Text& format) {
  constexpr int kLargest = 1'000'000;
  const Text digits = TakeRun(format, "0123456789");
  const std::int64_t value = digits.empty() ? 0 : ParseInt64(digits).value_or(kLargest + 1);
  if (value > kLargest) {
    ThrowInvalidArgument("printf", fmt::format("{} is too large for a format", digits));
  }
  return static_cast<int>(value);
}

char TakeFormatLetter(Text& format) {
  if (format.empty()) {
    ThrowInvalidArgument("printf", "the format ends in the middle of a %");
  }
  const char letter = format[0];
  format.remove_prefix(1);
  return letter;
}

// Where the number of the argument is 0, the conversion names none.
PrintfConversion TakeConversion(Text& format) {
  PrintfConversion conversion;
  if (const std::size_t end = format.find_first_not_of("0123456789");
      end != Text::npos && format[end] == '$') {
    conversion.argument = TakeFormatNumber(format);
    format.remove_prefix(1);
  }
  conversion.flags = TakeRun(format, "-#+ 0,(<");
  conversion.width = TakeFormatNumber(format);
  if (!TakeRun(format, ".").empty()) {
    conversion.precision = TakeFormatNumber(format);
  }
  conversion.letter = TakeFormatLetter(format);
  if (Text("bBhHsScCdoxXeEfgGaAtT%n").find(conversion.letter) == Text::npos) {
    ThrowInvalidArgument("printf", fmt::format("a % is followed by {}, which is no conversion",
                                               QuoteString({&conversion.letter, 1})));
  }
  conversion.time_letter = conversion.kind() == 't' ? TakeFormatLetter(format) : '\0';
  return conversion;
}

std::string Signed(const PrintfConversion& conversion, bool negative, Text magnitude,
                   Text radix_mark = "") {
  const bool brackets = negative && conversion.Has('(');
  std::string text = brackets              ? "("
                     : negative            ? "-"
                     : conversion.Has('+') ? "+"
                     : conversion.Has(' ') ? " "
                                           : "";
  text += radix_mark;
  const auto missing = conversion.width - std::ssize(text) - std::ssize(magnitude) - int{brackets};
  text.append(conversion.Has('0') && missing > 0 ? missing : 0, '0');
  text += magnitude;
  return brackets ? text + ")" : text;
}

std::string FormatInteger(const PrintfConversion& conversion, const ColumnView& column,
                          std::size_t row) {
  const Int128 value = column.GetInteger(row);
  if (conversion.kind() == 'c') {
    if (value < 0 || value > 0x10FFFF) {
      ThrowInvalidArgument("printf", fmt::format("no character has the code {}", value));
    }
    std::string character;
    AppendCodePoint(character, static_cast<std::int32_t>(value));
    return character;
  }
  if (conversion.kind() == 'd') {
    const std::string digits = fmt::to_string(value < 0 ? -value : value);
    return Signed(conversion, value < 0, GroupDigits(digits, conversion.Has(',') ? 3 : 0));
  }
  const Int128 bits = value & ((Int128{1} << 8 * WidthOf(column.type.physical())) - 1);
  const bool hex = conversion.kind() == 'x';
  return Signed(conversion, false, hex ? fmt::format("{:x}", bits) : fmt::format("{:o}", bits),
                !conversion.Has('#') ? ""
                : hex                ? "0x"
                                     : "0");
}

// Such as "1.8p1".
std::string HexMagnitude(double value, std::optional<int> precision) {
  constexpr int kAllPlaces = 13;
  const int places = precision ? std::max(*precision, 1) : 0;
  int exponent = value == 0 ? 0 : std::ilogb(value);
  double mantissa = std::scalbn(value, -exponent);
  if (places > 0 && places < kAllPlaces) {
    mantissa = std::scalbn(std::nearbyint(std::scalbn(mantissa, 4 * places)), -4 * places);
    exponent += mantissa == 2 ? 1 : 0;
    mantissa = mantissa == 2 ? 1 : mantissa;
  } else if (constexpr int kLeast = -1022; exponent < kLeast) {
    mantissa = std::scalbn(value, -kLeast);
    exponent = kLeast;
  }
  std::string digits =
      fmt::format("{:014x}", static_cast<std::uint64_t>(std::scalbn(mantissa, 4 * kAllPlaces)));
  digits.resize(std::max<std::size_t>({digits.find_last_not_of('0') + 1, 2, places + 1U}), '0');
  return fmt::format("{}.{}p{}", digits[0], digits.substr(1), exponent);
}

std::string FormatReal(const PrintfConversion& conversion, Digits number) {
  int places = conversion.precision.value_or(6);
  bool scientific = conversion.kind() == 'e';
  if (conversion.kind() == 'g') {
    const int significant = std::max(places, 1);
    number.Round(significant);
    scientific = number.point < -3 || number.point > significant;
    places = significant - (scientific ? 1 : number.point);
  }
  number.Round(scientific ? places + 1 : number.point + places);
  std::string text = scientific ? std::string(1, number.At(0))
                                : GroupDigits(number.Whole(), conversion.Has(',') ? 3 : 0);
  text += text.empty() ? "0" : "";
  text += places > 0 || conversion.Has('#') ? "." : "";
  text += number.Range(scientific ? 1 : number.point, places);
  text += scientific ? fmt::format("e{:+03}", number.point - 1) : "";
  return Signed(conversion, number.negative, text);
}

double RealOf(const ColumnView& column, std::size_t row) {
  return column.type.kind() == kDecimal
             ? DecimalToDouble(column.GetInteger(row), column.type.scale())
         : column.type.kind() == kFloat ? column.Get<float>(row)
                                        : column.Get<double>(row);
}

// Hive makes a double of a decimal. One that has more digits than a double holds keeps them here.
Digits DigitsOf(const ColumnView& column, std::size_t row) {
  return column.type.IsFloating() ? Digits::Shortest(RealOf(column, row))
                                  : Digits::Of(column.GetInteger(row), column.type.scale());
}

std::string TextOf(const ColumnView& column, std::size_t row, const TimeZone& zone) {
  std::string text;
  if (column.type.kind() == kBinary) {
    for (const unsigned char byte : column.Get<Text>(row)) {
      text += fmt::format("{}{:02x}", text.empty() ? "" : " ", byte);
    }
  } else if (column.type.kind() != kDecimal) {
    AppendDisplayText(text, column, row, zone);
  } else if (Digits::Shortest(RealOf(column, row)).digits == DigitsOf(column, row).digits) {
    AppendDouble(text, RealOf(column, row));
  } else {
    AppendTrimmedDecimal(text, column.GetInteger(row), column.type.scale());
  }
  return text;
}

// Java's hashCode.
std::uint32_t HashCodeOf(const ColumnView& column, std::size_t row, const TimeZone& zone) {
  switch (column.type.kind()) {
    case kBoolean:
      return column.Get<bool>(row) ? 1231 : 1237;
    case kTinyInt:
    case kSmallInt:
    case kInt:
    case kDate:
      return static_cast<std::uint32_t>(column.GetInteger(row));
    case kBigInt:
      return HashOfLong(column.Get<std::int64_t>(row));
    case kFloat:
      return CanonicalBits<std::uint32_t>(column.Get<float>(row));
    case kDouble:
    case kDecimal:
      return HashOfLong(CanonicalBits<std::int64_t>(RealOf(column, row)));
    default:
      break;
  }
  const std::string text =
      column.type.IsText() ? std::string(column.Get<Text>(row)) : TextOf(column, row, zone);
  std::uint32_t hash = 0;
  for (Text rest = text; !rest.empty();) {
    std::int32_t code = CodePointOf(TakeCharacter(rest)).value_or(0xFFFD);
    if (code > 0xFFFF) {
      hash = hash * 31 + kFirstSurrogate + ((code - 0x10000) >> 10);
      code = kFirstLowSurrogate + (code & 0x3FF);
    }
    hash = hash * 31 + code;
  }
  return hash;
}

std::string FormatGeneral(const PrintfConversion& conversion, const ColumnView& column,
                          std::size_t row, const TimeZone& zone) {
  const bool is_null = column.IsNull(row);
  std::string text;
  if (conversion.kind() == 'b') {
    text = is_null || (column.type.kind() == kBoolean && !column.Get<bool>(row)) ? "false" : "true";
  } else if (is_null) {
    text = "null";
  } else if (conversion.kind() == 'h') {
    text = fmt::format("{:x}", HashCodeOf(column, row, zone));
  } else {
    text = TextOf(column, row, zone);
  }
  return std::string(FirstCharacters(text, conversion.precision.value_or(text.size())));
}

std::string FormatTime(char letter, std::int64_t millis, const TimeZone& zone) {
  using Spelling = std::pair<char, Text>;
  constexpr Spelling kPatterns[] = {{'H', "HH"},
                                    {'I', "hh"},
                                    {'k', "H"},
                                    {'l', "h"},
                                    {'M', "mm"},
                                    {'S', "ss"},
                                    {'L', "SSS"},
                                    {'N', "SSS000000"},
                                    {'p', "a"},
                                    {'z', "Z"},
                                    {'Z', "z"},
                                    {'B', "MMMM"},
                                    {'b', "MMM"},
                                    {'h', "MMM"},
                                    {'A', "EEEE"},
                                    {'a', "EEE"},
                                    {'C', "yyyy"},
                                    {'Y', "yyyy"},
                                    {'y', "yy"},
                                    {'j', "DDD"},
                                    {'m', "MM"},
                                    {'d', "dd"},
                                    {'e', "d"},
                                    {'R', "HH:mm"},
                                    {'T', "HH:mm:ss"},
                                    {'r', "hh:mm:ss a"},
                                    {'D', "MM/dd/yy"},
                                    {'F', "yyyy-MM-dd"},
                                    {'c', "EEE MMM dd HH:mm:ss z yyyy"}};
  if (letter == 'Q' || letter == 's') {
    return fmt::to_string(letter == 'Q' ? millis : millis / 1000);
  }
  const auto* found = std::ranges::find(kPatterns, letter, &Spelling::first);
  if (found == std::end(kPatterns)) {
    ThrowInvalidArgument("printf", fmt::format("%t is followed by {}, which is no part of a time",
                                               QuoteString({&letter, 1})));
  }
  TextBuffer buffer;
  DatePattern::Compile(found->second)->Append(buffer, Int128{millis} * 1'000'000, zone);
  const std::string text(buffer);
  return letter == 'p' ? ToLower(text) : letter == 'C' ? text.substr(0, text.size() - 2) : text;
}

std::string FormatValue(const PrintfConversion& conversion, const ColumnView& column,
                        std::size_t row, const TimeZone& zone) {
  const Type& type = column.type;
  if (IsKind(conversion, "sbh") || column.IsNull(row)) {
    return FormatGeneral(conversion, column, row, zone);
  }
  if (IsKind(conversion, "cdox") && type.IsInteger()) {
    return FormatInteger(conversion, column, row);
  }
  if (conversion.kind() == 't' && type.kind() == kBigInt) {
    return FormatTime(conversion.time_letter, column.Get<std::int64_t>(row), zone);
  }
  if (!IsKind(conversion, "efga") || !type.IsNumeric() || type.IsInteger()) {
    ThrowInvalidArgument("printf",
                         fmt::format("%{} cannot format {}", conversion.letter, type.ToString()));
  }
  const double value = RealOf(column, row);
  if (std::isnan(value)) {
    return "NaN";
  }
  if (std::isinf(value)) {
    return Signed({.flags = conversion.flags}, value < 0, "Infinity");
  }
  if (conversion.kind() == 'a') {
    return Signed(conversion, std::signbit(value),
                  HexMagnitude(std::abs(value), conversion.precision), "0x");
  }
  return FormatReal(conversion, DigitsOf(column, row));
}

}  // namespace

PrintfFormat::PrintfFormat(Text format) {
  std::size_t in_turn = 0;
  std::size_t last = 0;
  while (true) {
    std::string& text = conversions_.empty() ? text_before_ : conversions_.back().text_after;
    const std::size_t percent = format.find('%');
    text += format.substr(0, percent);
    if (percent == Text::npos) {
      return;
    }
    format.remove_prefix(percent + 1);
    PrintfConversion conversion = TakeConversion(format);
    if (conversion.letter == 'n' || conversion.letter == '%') {
      text += conversion.letter == 'n' ? '\n' : '%';
      continue;
    }
    if (!conversion.Has('<')) {
      last = conversion.argument != 0 ? conversion.argument : ++in_turn;
    }
    conversion.argument = last - 1;  // Beyond every value, if '<' has none to go back to.
    conversions_.push_back(std::move(conversion));
  }
}

void PrintfFormat::Append(std::string& out, Columns values, std::size_t row,
                          const TimeZone& zone) const {
  out += text_before_;
  for (const PrintfConversion& conversion : conversions_) {
    if (conversion.argument >= values.size()) {
      ThrowInvalidArgument("printf", fmt::format("there is no value for %{}", conversion.letter));
    }
    std::string text = FormatValue(conversion, values[conversion.argument], row, zone);
    if (conversion.letter != conversion.kind()) {
      AppendUpperCase(text, std::exchange(text, {}));
    }
    const std::size_t width = conversion.width;
    const std::size_t padding = width - std::min(width, CountCharacters(text));
    out += text.insert(conversion.Has('-') ? text.size() : 0, padding, ' ');
    out += conversion.text_after;
  }
}

}  // namespace skep
