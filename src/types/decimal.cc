#include "types/decimal.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include <fmt/compile.h>

#include "base/strings.h"

namespace skep {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<Int128, Type::kMaxPrecision + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] * 10;
  }
  return powers;
}();

bool TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) {
    text.remove_prefix(1);
  }
  return negative;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits =
      text.substr(0, std::ranges::find_if_not(text, IsDigit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// A number as written. Its digits are those of `whole` and then those of `fraction`.
struct Numeral {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  std::int64_t point = 0;  // How many digits precede the point, once the exponent has moved it.

  std::int64_t size() const { return std::ssize(whole) + std::ssize(fraction); }

  int Digit(std::int64_t index) const {
    if (index < 0 || index >= size()) {
      return 0;
    }
    return (index < std::ssize(whole) ? whole[index] : fraction[index - whole.size()]) - '0';
  }

  std::int64_t FirstSignificant() const {
    std::int64_t index = 0;
    while (index < size() && Digit(index) == 0) {
      ++index;
    }
    return index;
  }
};

std::optional<Numeral> ReadNumeral(std::string_view text) {
  Numeral numeral;
  numeral.negative = TakeSign(text);
  numeral.whole = TakeDigits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    numeral.fraction = TakeDigits(text);
  }
  numeral.point = std::ssize(numeral.whole);
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool negative = TakeSign(text);
    const std::string_view digits = TakeDigits(text);
    int exponent = 0;
    if (std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc()) {
      return std::nullopt;
    }
    numeral.point += negative ? -exponent : exponent;
  }
  if (numeral.size() == 0 || !text.empty()) {
    return std::nullopt;
  }
  return numeral;
}

std::optional<Int128> RoundNumeral(const Numeral& numeral, int precision, int scale) {
  const std::int64_t first = numeral.FirstSignificant();
  if (first == numeral.size()) {
    return 0;
  }
  const std::int64_t end = numeral.point + scale;
  if (end - first > precision) {
    return std::nullopt;
  }
  Int128 value = 0;
  for (std::int64_t i = first; i < end; ++i) {
    value = value * 10 + numeral.Digit(i);
  }
  value += numeral.Digit(end) >= 5 ? 1 : 0;
  if (value >= kPowersOfTen[precision]) {
    return std::nullopt;
  }
  return numeral.negative ? -value : value;
}

}  // namespace

Int128 PowerOfTen(int exponent) {
  return kPowersOfTen[exponent];
}

std::optional<Int128> Rescale(Int128 unscaled, int from_scale, int precision, int scale) {
  const int shift = scale - from_scale;
  if (shift < -Type::kMaxPrecision) {
    return 0;
  }
  if (shift < 0) {
    const Int128 divisor = kPowersOfTen[-shift];
    const Int128 quotient = unscaled / divisor;
    const Int128 remainder = unscaled - quotient * divisor;
    const Int128 half = divisor / 2;
    unscaled = quotient + (remainder >= half ? 1 : 0) - (remainder <= -half ? 1 : 0);
  } else if (shift > Type::kMaxPrecision ||
             __builtin_mul_overflow(unscaled, kPowersOfTen[shift], &unscaled)) {
    return std::nullopt;
  }
  if (unscaled >= kPowersOfTen[precision] || unscaled <= -kPowersOfTen[precision]) {
    return std::nullopt;
  }
  return unscaled;
}

std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale) {
  // Most text is a few digits and perhaps a point, which one pass in 64 bits can read.
  std::string_view rest = text;
  const bool negative = TakeSign(rest);
  if (!rest.empty() && rest.size() <= Type::kMaxNarrowPrecision && IsDigit(rest[0])) {
    std::int64_t value = 0;
    std::size_t point = 0;
    std::size_t i = 0;
    for (; i < rest.size(); ++i) {
      if (IsDigit(rest[i])) {
        value = value * 10 + (rest[i] - '0');
      } else if (rest[i] == '.' && point == 0) {
        point = i + 1;
      } else {
        break;
      }
    }
    if (i == rest.size()) {
      const int decimals = point == 0 ? 0 : static_cast<int>(i - point);
      return Rescale(negative ? -value : value, decimals, precision, scale);
    }
  }
  const std::optional<Numeral> numeral = ReadNumeral(text);
  return numeral ? RoundNumeral(*numeral, precision, scale) : std::nullopt;
}

std::optional<ExactDecimal> ParseExactDecimal(std::string_view text) {
  const std::optional<Numeral> numeral = ReadNumeral(text);
  if (!numeral) {
    return std::nullopt;
  }
  const std::int64_t first = numeral->FirstSignificant();
  const std::int64_t whole_digits =
      first == numeral->size() ? 0 : std::max<std::int64_t>(numeral->point - first, 0);
  if (whole_digits > Type::kMaxPrecision) {
    return std::nullopt;
  }
  int scale = Type::kMaxPrecision - static_cast<int>(whole_digits);
  std::optional<Int128> value = RoundNumeral(*numeral, Type::kMaxPrecision, scale);
  if (!value && scale > 0) {  // Rounding carried into a new digit.
    value = RoundNumeral(*numeral, Type::kMaxPrecision, --scale);
  }
  if (!value) {
    return std::nullopt;
  }
  while (scale > 0 && *value % 10 == 0) {
    *value /= 10;
    --scale;
  }
  return ExactDecimal{*value, Type::Decimal(std::max(CountDigits(*value), scale), scale)};
}

int CountDigits(Int128 value) {
  const auto above = std::ranges::upper_bound(kPowersOfTen, value < 0 ? -value : value);
  return std::max(1, static_cast<int>(above - kPowersOfTen.begin()));
}

void AppendDecimal(std::string& out, Int128 unscaled, int scale) {
  if (unscaled < 0) {
    out += '-';
    unscaled = -unscaled;
  }
  char buffer[48];
  const auto narrow = static_cast<std::uint64_t>(unscaled);
  const char* end = narrow == unscaled ? std::to_chars(buffer, std::end(buffer), narrow).ptr
                                       : fmt::format_to(buffer, FMT_COMPILE("{}"), unscaled);
  const std::string_view digits(buffer, end - buffer);
  const auto whole_digits = std::ssize(digits) - scale;
  if (whole_digits <= 0) {
    out += "0.";
    out.append(-whole_digits, '0');
    out += digits;
    return;
  }
  out += digits.substr(0, whole_digits);
  if (scale > 0) {
    out += '.';
    out += digits.substr(whole_digits);
  }
}

void AppendTrimmedDecimal(std::string& out, Int128 unscaled, int scale) {
  AppendDecimal(out, unscaled, scale);
  if (scale > 0) {
    const std::size_t last = out.find_last_not_of('0');
    out.resize(out[last] == '.' ? last : last + 1);
  }
}

double DecimalToDouble(Int128 unscaled, int scale) {
  // One division rounds correctly when both of its operands are exact.
  constexpr Int128 kExactLimit = Int128{1} << 53;
  if (unscaled < kExactLimit && unscaled > -kExactLimit && scale <= Type::kMaxNarrowPrecision) {
    return static_cast<double>(static_cast<std::int64_t>(unscaled)) /
           static_cast<double>(static_cast<std::int64_t>(kPowersOfTen[scale]));
  }
  char buffer[64];
  const char* end = fmt::format_to(buffer, FMT_COMPILE("{}e-{}"), unscaled, scale);
  double value = 0;
  std::from_chars(buffer, end, value);
  return value;
}

}  // namespace skep
