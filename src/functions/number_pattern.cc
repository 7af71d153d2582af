#include "functions/number_pattern.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/strip.h>
#include <fmt/format.h>

#include "base/strings.h"
#include "functions/binding.h"
#include "types/datetime.h"

namespace skep {
namespace {

[[noreturn]] void ThrowBadNumberPattern(Text pattern, Text problem) {
  ThrowInvalidArgument("format_number",
                       fmt::format("the pattern {} has {}", QuoteString(pattern), problem));
}

}  // namespace

NumberPattern::NumberPattern(std::string_view pattern) {
  Text rest = pattern;
  positive_ = TakeSubpattern(rest, pattern);
  ReadDigitMarks(pattern);
  most_places_ = pattern.empty() ? kMostPlacesOfDouble : most_places_;
  // Only the text around the digits is taken from the part for negative numbers.
  const Subpattern negative = rest.empty() ? positive_ : TakeSubpattern(rest, pattern);
  const bool alike = negative.prefix == positive_.prefix && negative.suffix == positive_.suffix;
  negative_prefix_ = (alike ? "-" : "") + negative.prefix;
  negative_suffix_ = negative.suffix;
  if (!rest.empty()) {
    ThrowBadNumberPattern(pattern, "more than two parts");
  }
}

NumberPattern::NumberPattern(int places)
    : group_(3), least_whole_(1), least_places_(places), most_places_(least_places_) {}

// Digit marks count wherever they stand, so "###-####" puts its hyphen after the number.
NumberPattern::Subpattern NumberPattern::TakeSubpattern(std::string_view& rest,
                                                        std::string_view pattern) {
  Subpattern part;
  bool quoted = false;
  for (bool after_mark = false; !rest.empty();) {
    std::string& affix = part.number.empty() ? part.prefix : part.suffix;
    const bool is_mark = !quoted && Text("#0,.").find(rest[0]) != Text::npos;
    if (std::exchange(after_mark, is_mark) && absl::ConsumePrefix(&rest, "E")) {
      const bool repeated = part.exponent_digits > 0;
      while (absl::ConsumePrefix(&rest, "0")) {
        ++part.exponent_digits;
      }
      if (repeated || part.exponent_digits == 0 || part.number.find_first_of("#0") == Text::npos) {
        ThrowBadNumberPattern(pattern, "an exponent that is not like that of 0.0E0");
      }
    } else if (absl::ConsumePrefix(&rest, "''")) {
      affix += '\'';
    } else if (absl::ConsumePrefix(&rest, "'")) {
      quoted = !quoted;
    } else if (!quoted && absl::ConsumePrefix(&rest, ";")) {
      if (part.number.empty()) {
        ThrowBadNumberPattern(pattern, "no digits before its ';'");
      }
      break;
    } else if (!quoted && absl::ConsumePrefix(&rest, "¤")) {
      affix += absl::ConsumePrefix(&rest, "¤") ? "USD" : "$";
    } else {
      if (!quoted && (rest.starts_with('%') || rest.starts_with("‰")) &&
          std::exchange(part.shift, rest[0] == '%' ? 2 : 3) != 0) {
        ThrowBadNumberPattern(pattern, "more than one percent or per mille sign");
      }
      (is_mark ? part.number : affix) += rest[0];
      rest.remove_prefix(1);
    }
  }
  if (quoted) {
    ThrowBadNumberPattern(pattern, "an open quote");
  }
  return part;
}

void NumberPattern::ReadDigitMarks(std::string_view pattern) {
  std::string marks = positive_.number;
  if (const std::size_t comma = marks.rfind(','); comma != Text::npos) {
    const std::size_t end = std::min(marks.find('.'), marks.size());
    if (end <= comma + 1) {
      ThrowBadNumberPattern(pattern, "a ',' with no digit between it and the point");
    }
    group_ = static_cast<int>(end - comma - 1);
    std::erase(marks, ',');
  }
  const std::size_t point = marks.find('.');
  // Next to a point, one digit is always shown.
  if (point != Text::npos && marks.size() > 1 && marks.find('0') == Text::npos) {
    marks[point == 0 ? 1 : point - 1] = '0';
  }
  const Text whole = Text(marks).substr(0, point);
  const Text places = point == Text::npos ? "" : Text(marks).substr(point + 1);
  if (whole.find("0#") != Text::npos || places.find("#0") != Text::npos ||
      places.find('.') != Text::npos) {
    ThrowBadNumberPattern(pattern, "its #, 0 and '.' in an order other than that of #0.0#");
  }
  most_whole_ = static_cast<int>(whole.size());
  least_whole_ = static_cast<int>(std::ranges::count(whole, '0'));
  most_places_ = static_cast<int>(places.size());
  least_places_ = static_cast<int>(std::ranges::count(places, '0'));
  always_point_ = point != Text::npos && (whole.empty() || places.empty());
}

std::string NumberPattern::Format(double value) const {
  if (std::isnan(value)) {
    return "\uFFFD";
  }
  value *= positive_.shift == 0 ? 1 : positive_.shift == 2 ? 100 : 1000;
  if (std::isinf(value)) {
    return WithAffixes(value < 0, "\u221E");
  }
  // What prints as a half is seldom exactly one, and the stored value decides.
  const Digits shortest = Digits::Shortest(value);
  return RoundAndFormat(shortest.IsTieAfter(KeptDigits(shortest)) ? Digits::Exact(value)
                                                                  : shortest);
}

std::string NumberPattern::Format(Int128 unscaled, int scale) const {
  return RoundAndFormat(Digits::Of(unscaled, scale - positive_.shift));
}

int NumberPattern::KeptDigits(const Digits& number) const {
  return most_places_ + (positive_.exponent_digits > 0 ? most_whole_ : number.point);
}

std::string NumberPattern::WithAffixes(bool negative, std::string_view magnitude) const {
  return fmt::format("{}{}{}", negative ? negative_prefix_ : positive_.prefix, magnitude,
                     negative ? negative_suffix_ : positive_.suffix);
}

std::string NumberPattern::RoundAndFormat(Digits number) const {
  const int kept = KeptDigits(number);
  number.Round(kept, number.At(kept - 1) % 2 != 0);
  return WithAffixes(number.negative,
                     positive_.exponent_digits > 0 ? Scientific(number) : Plain(number));
}

std::string NumberPattern::Plain(const Digits& number) const {
  std::string whole = number.Whole();
  whole.insert(0, std::max<std::ptrdiff_t>(least_whole_ - std::ssize(whole), 0), '0');
  const int needed =
      number.digits.empty() ? 0 : static_cast<int>(number.digits.size()) - number.point;
  const std::string places = number.Range(number.point, std::max(least_places_, needed));
  return (whole.empty() && places.empty() ? "0" : GroupDigits(whole, group_)) +
         (always_point_ || !places.empty() ? "." : "") + places;
}

std::string NumberPattern::Scientific(const Digits& number) const {
  // With a # before the point, as in "##0.0E0", the exponent is a multiple of the marks there.
  const bool stepped = most_whole_ > 1 && most_whole_ > least_whole_;
  const bool zero = number.digits.empty();
  const int whole = !stepped ? least_whole_
                    : zero   ? 1
                             : number.point - FloorDiv(number.point - 1, most_whole_) * most_whole_;
  const int exponent = zero ? 0 : number.point - whole;
  const int total =
      std::max({least_whole_ + least_places_, whole, static_cast<int>(number.digits.size())});
  return fmt::format("{}{}{}E{}{:0{}}", number.Range(0, whole),
                     total > whole || always_point_ ? "." : "", number.Range(whole, total - whole),
                     exponent < 0 ? "-" : "", std::abs(exponent), positive_.exponent_digits);
}

}  // namespace skep
