#include "import/profile.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include "format/text/findings.h"
#include "format/text/java_values.h"
#include "import/conversion.h"

namespace skep::importing {

void Tally::Add(std::string_view value, Place where) {
  constexpr std::size_t kLongestExample = 256;
  if (count++ == 0) {
    text = value.substr(0, kLongestExample);
    place = where.ToString();
  }
}

std::string Tally::Example() const {
  return fmt::format("{} has {}", place, text::QuoteSample(text));
}

std::uint64_t Traits::Of(std::uint64_t subject, std::uint64_t fact) {
  const auto bytes = std::bit_cast<std::array<char, 16>>(std::array{subject, fact});
  return Of({bytes.data(), bytes.size()});
}

void NumberFacts::Add(const SpelledNumber& number) {
  whole_digits = std::max(whole_digits, number.whole_digits());
  scale = std::max(scale, number.scale());
  has_mark = has_mark || number.has_mark;
  fits_double = fits_double && number.SurvivesAsDouble();
  if (number.whole_digits() > Type::kMaxNarrowPrecision) {
    const std::optional<Int128> value = number.Unscaled(Type::kMaxPrecision, 0);
    fits_bigint = fits_bigint && value && text::FitsInteger(*value, TypeKind::kBigInt);
  }
}

std::optional<Type> NumberFacts::BestType(bool has_non_finite) const {
  // More digits than this after the point are a measurement's, not an amount's.
  constexpr int kLargestUsualScale = 6;
  const int digits = whole_digits + scale;
  if (scale == 0 && fits_bigint && !has_non_finite) {
    return TypeKind::kBigInt;
  }
  const bool fits_decimal = digits <= Type::kMaxPrecision && !has_non_finite;
  if (fits_double && (scale > kLargestUsualScale || !fits_decimal)) {
    return TypeKind::kDouble;
  }
  if (!fits_decimal) {
    return std::nullopt;
  }
  // As wide as its storage, to leave room for later rows.
  const bool narrow = digits <= Type::kMaxNarrowPrecision;
  return Type::Decimal(narrow ? Type::kMaxNarrowPrecision : Type::kMaxPrecision, scale);
}

void Profile::Add(std::string_view text, Origin origin, Place place, const ImportOptions& options) {
  std::string scratch;
  const std::string_view typed = TypedText(text, scratch);
  all_plain = all_plain && typed.size() == text.size();
  all_quoted = all_quoted && origin == Origin::kJsonString;
  if (AddNumber(typed, origin, place) || AddTime(typed, place, options)) {
    return;
  }
  constexpr std::size_t kLongestWord = 9;  // -Infinity
  if (typed.size() > kLongestWord) {
    others.Add(typed, place);
  } else if (typed.empty() || text::IsNullWord(typed)) {
    null_words.Add(typed, place);
  } else if (ReadNonFinite(typed)) {
    infinities.Add(typed, place);
  } else {
    (ReadTruth(typed) ? truths : others).Add(typed, place);
  }
}

bool Profile::AddNumber(std::string_view text, Origin origin, Place place) {
  const std::optional<SpelledNumber> with_point = ReadNumber(text, '.');
  const bool marked = origin != Origin::kJsonLiteral &&
                      std::ranges::any_of(text, [](char c) { return c == '.' || c == ','; });
  const std::optional<SpelledNumber> with_comma = marked ? ReadNumber(text, ',') : with_point;
  if (!with_point && !with_comma) {
    return false;
  }
  for (const auto* reading : {&with_point, &with_comma}) {
    NumberFacts& facts = number_facts[reading == &with_point ? 0 : 1];
    *reading ? facts.Add(**reading) : facts.misfits.Add(text, place);
  }
  if (marked && with_point && with_comma) {
    two_way_numbers.Add(text, place);
  }
  const SpelledNumber& number = with_point ? *with_point : *with_comma;
  if (unit.empty()) {
    unit = number.unit;
  } else if (!number.unit.empty() && number.unit != unit) {
    other_units.Add(text, place);
  }
  has_exponents = has_exponents || number.has_exponent;
  all_plain = all_plain && number.is_plain && origin != Origin::kJsonString;
  (number.is_code ? codes : numbers).Add(text, place);
  return true;
}

bool Profile::AddTime(std::string_view text, Place place, const ImportOptions& options) {
  const std::optional<SpelledTime> time =
      ReadTime(text, options.date_order == DateOrder::kMonthDayYear);
  if (!time) {
    return false;
  }
  times.Add(text, place);
  all_plain = all_plain && time->is_plain;
  std::optional<std::int32_t> some_day;
  for (std::size_t i = 0; i < time->days.size(); ++i) {
    if (!time->days[i]) {
      misfit_times[i].Add(text, place);
    } else if (std::exchange(some_day, time->days[i]).value_or(*time->days[i]) != time->days[i]) {
      two_way_times.Add(text, place);
    }
  }
  if (time->nanos_of_day) {
    clock_times.Add(text, place);
    (time->offset ? zoned_times : unzoned_clock_times).Add(text, place);
  }
  if (time->has_short_year) {
    short_years.Add(text, place);
  }
  return true;
}

Type Profile::PlainType() const {
  const int kinds = (truths ? 1 : 0) + (numbers ? 1 : 0) + (times ? 1 : 0);
  if (!all_plain || kinds != 1 || null_words || infinities || codes || others) {
    return TypeKind::kString;
  }
  if (truths) {
    return TypeKind::kBoolean;
  }
  if (times && clock_times && clock_times.count < times.count) {
    return TypeKind::kString;
  }
  if (times) {
    return clock_times ? TypeKind::kTimestamp : TypeKind::kDate;
  }
  const Type type =
      numbers_with('.').BestType(/*has_non_finite=*/false).value_or(TypeKind::kString);
  return type.IsInteger() && has_exponents ? Type::Decimal(Type::kMaxPrecision, 0) : type;
}

void Profile::AddTraits(std::uint64_t column, Traits& traits) const {
  if (null_words || infinities || codes || others || !all_plain) {
    return traits.Add(column, 0);  // It is STRING, whatever other files hold.
  }
  const NumberFacts& facts = numbers_with('.');
  std::uint64_t number = 0;
  for (const std::int64_t fact : std::initializer_list<std::int64_t>{
           truths.count > 0, numbers.count > 0, clock_times.count > 0,
           clock_times.count < times.count, has_exponents, !facts.fits_bigint, !facts.fits_double,
           facts.whole_digits, facts.scale}) {
    ++number;
    if (fact != 0) {
      traits.Add(Traits::Of(column, number), fact);
    }
  }
}

}  // namespace skep::importing
