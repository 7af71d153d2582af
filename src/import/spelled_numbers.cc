#include "import/spelled_numbers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "types/decimal.h"
#include "types/value_text.h"

namespace skep::importing {
namespace {

constexpr auto kMinusSigns = std::to_array<std::string_view>({"-", "\u2212"});
constexpr auto kSpaces = std::to_array<std::string_view>({" ", "\u00A0", "\u202F", "\u2009"});
constexpr auto kApostrophes = std::to_array<std::string_view>({"'", "\u2019"});
constexpr auto kCurrencies = std::to_array<std::string_view>({"$", "€", "£", "¥", "₹"});
// These need a space before them, or "5m" and "1990s" would be numbers.
constexpr auto kUnits = std::to_array<std::string_view>(
    {"kg", "g",  "mg", "km", "m",   "cm", "mm", "ms", "s",  "min", "h",   "l",
     "ml", "hz", "v",  "w",  "kwh", "mb", "gb", "°c", "°f", "usd", "eur", "gbp"});

class NumberReader {
 public:
  NumberReader(std::string_view text, char mark) : rest_(text), mark_(mark) {}

  std::optional<SpelledNumber> Read() {
    const bool bracketed = Accept('(');
    const bool plus = Accept('+');
    bool negative = !plus && !bracketed && AcceptMinus();
    if (!AtDigit()) {
      number_.unit = AcceptAny(kCurrencies);
    }
    if (!number_.unit.empty()) {
      AcceptAny(kSpaces);
      negative = negative || (!plus && !bracketed && AcceptMinus());
    }
    if (!ReadDigits() || !ReadExponent()) {
      return std::nullopt;
    }
    constexpr int kShortestPhoneNumber = 7;
    number_.is_code =
        number_.is_code || (plus && !number_.has_mark && whole_digits_ >= kShortestPhoneNumber);
    if (!rest_.empty()) {
      number_.is_plain = false;
      negative = negative || (!plus && !bracketed && AcceptMinus());
      if ((bracketed && !rest_.ends_with(')')) || !ReadUnit(bracketed)) {
        return std::nullopt;
      }
    } else if (bracketed) {
      return std::nullopt;
    }
    number_.is_plain = number_.is_plain && number_.unit.empty();
    number_.significand *= negative || bracketed ? -1 : 1;
    number_.exponent = number_.digits == 0 ? 0 : number_.exponent + zeros_;
    return number_;
  }

 private:
  bool AtDigit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool Accept(char c) {
    const bool found = rest_.starts_with(c);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  std::string_view AcceptAny(std::span<const std::string_view> choices) {
    for (const std::string_view choice : choices) {
      if (rest_.starts_with(choice)) {
        rest_.remove_prefix(choice.size());
        return choice;
      }
    }
    return {};
  }

  bool AcceptMinus() {
    const std::string_view sign = AtDigit() ? "" : AcceptAny(kMinusSigns);
    number_.is_plain = number_.is_plain && sign.size() <= 1;
    return !sign.empty();
  }

  // Returns how many there were. Zeros wait until another digit follows them.
  int TakeDigits() {
    int count = 0;
    for (; AtDigit(); ++count, rest_.remove_prefix(1)) {
      if (rest_[0] == '0') {
        zeros_ += number_.digits > 0 ? 1 : 0;
        continue;
      }
      number_.digits += zeros_ + 1;
      if (number_.digits <= Type::kMaxPrecision) {
        number_.significand = number_.significand * PowerOfTen(zeros_ + 1) + (rest_[0] - '0');
      }
      zeros_ = 0;
    }
    return count;
  }

  // Takes one only if a digit follows it.
  std::string_view AcceptGrouping() {
    if (rest_.size() < 2 || rest_[0] == mark_) {
      return {};
    }
    const std::string_view before = rest_;
    const bool found = Accept(mark_ == '.' ? ',' : '.') || !AcceptAny(kSpaces).empty() ||
                       !AcceptAny(kApostrophes).empty();
    if (!found || !AtDigit()) {
      rest_ = before;
    }
    return before.substr(0, before.size() - rest_.size());
  }

  bool ReadDigits() {
    const bool starts_with_zero = rest_.starts_with('0');
    whole_digits_ = TakeDigits();
    number_.is_code = starts_with_zero && whole_digits_ > 1;
    const std::string_view grouping = AcceptGrouping();
    if (!grouping.empty() && (starts_with_zero || whole_digits_ < 1 || whole_digits_ > 3)) {
      return false;
    }
    for (std::string_view next = grouping; !next.empty();) {
      number_.is_plain = false;
      const int size = TakeDigits();
      whole_digits_ += size;
      next = AcceptGrouping();
      const bool indian = size == 2 && next == ",";  // As in 12,34,567.
      if ((size != 3 && !indian) || (!next.empty() && next != grouping)) {
        return false;
      }
    }
    number_.has_mark = Accept(mark_);
    number_.is_plain = number_.is_plain && (!number_.has_mark || mark_ == '.');
    number_.exponent = number_.has_mark ? -TakeDigits() : 0;
    return (number_.has_mark ? number_.exponent < 0 : whole_digits_ > 0) &&
           number_.digits <= Type::kMaxPrecision;
  }

  bool ReadExponent() {
    number_.has_exponent = Accept('e') || Accept('E');
    if (!number_.has_exponent) {
      return true;
    }
    const std::optional<std::int64_t> exponent =
        rest_.size() <= 4 ? ParseInt64(std::exchange(rest_, {})) : std::nullopt;
    number_.exponent += static_cast<int>(exponent.value_or(0));
    return exponent.has_value();
  }

  bool ReadUnit(bool bracketed) {
    rest_.remove_suffix(bracketed ? 1 : 0);
    if (rest_.empty() || !number_.unit.empty()) {
      return rest_.empty();
    }
    const bool spaced = !AcceptAny(kSpaces).empty();
    number_.unit = rest_;
    const auto is_it = [&](std::string_view unit) { return EqualsIgnoreCase(unit, rest_); };
    return rest_ == "%" || std::ranges::any_of(kCurrencies, is_it) ||
           (spaced && std::ranges::any_of(kUnits, is_it));
  }

  std::string_view rest_;
  const char mark_;
  SpelledNumber number_;
  int whole_digits_ = 0;
  int zeros_ = 0;
};

}  // namespace

std::optional<Int128> SpelledNumber::Unscaled(int precision, int to_scale) const {
  if (scale() > to_scale || whole_digits() > precision - to_scale) {
    return std::nullopt;
  }
  return significand * PowerOfTen(to_scale + exponent);
}

double SpelledNumber::ToDouble() const {
  return ParseDouble(fmt::format("{}e{}", significand, exponent)).value();
}

bool SpelledNumber::SurvivesAsDouble() const {
  using Limits = std::numeric_limits<double>;
  if (digits <= Limits::digits10 &&
      std::abs(exponent) < Limits::max_exponent10 - Limits::digits10) {
    return true;
  }
  const std::string shortest = fmt::format("{}", ToDouble());
  const std::optional<SpelledNumber> again = ReadNumber(shortest, '.');
  return again && again->significand == significand && again->exponent == exponent;
}

std::optional<SpelledNumber> ReadNumber(std::string_view text, char mark) {
  constexpr std::size_t kLongestNumber = 400;
  if (text.empty() || text.size() > kLongestNumber || (text[0] >= 'A' && text[0] <= 'z')) {
    return std::nullopt;
  }
  return NumberReader(text, mark).Read();
}

std::optional<double> ReadNonFinite(std::string_view text) {
  if (EqualsIgnoreCase(text, "nan")) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  if (EqualsIgnoreCase(text, "inf") || EqualsIgnoreCase(text, "infinity")) {
    return (negative ? -1 : 1) * std::numeric_limits<double>::infinity();
  }
  return std::nullopt;
}

}  // namespace skep::importing
