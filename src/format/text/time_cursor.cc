#include "format/text/time_cursor.h"

#include <algorithm>

#include "base/strings.h"
#include "functions/calendar.h"
#include "types/decimal.h"

namespace skep::text {

bool TimeCursor::Accept(char c) {
  const bool found = rest.starts_with(c);
  rest.remove_prefix(found ? 1 : 0);
  return found;
}

bool TimeCursor::AcceptWord(std::string_view word) {
  const bool found = EqualsIgnoreCase(rest.substr(0, word.size()), word);
  rest.remove_prefix(found ? word.size() : 0);
  return found;
}

bool TimeCursor::SkipSpaces() {
  const std::size_t size = std::min(rest.find_first_not_of(' '), rest.size());
  rest.remove_prefix(size);
  return size > 0;
}

std::size_t TimeCursor::CountDigits() const {
  return std::ranges::find_if_not(rest, [](char c) { return IsDigit(c); }) - rest.begin();
}

std::optional<int> TimeCursor::Number(std::size_t most_digits) {
  const std::size_t size = std::min({CountDigits(), most_digits, std::size_t{9}});
  int value = 0;
  for (const char digit : rest.substr(0, size)) {
    value = value * 10 + (digit - '0');
  }
  rest.remove_prefix(size);
  return size > 0 ? std::optional(value) : std::nullopt;
}

std::optional<int> TimeCursor::Fraction() {
  const int missing = 9 - static_cast<int>(std::min<std::size_t>(CountDigits(), 9));
  const std::optional<int> digits = Number(9);
  return digits ? std::optional(*digits * static_cast<int>(PowerOfTen(missing))) : std::nullopt;
}

std::optional<int> TimeCursor::MonthName() {
  return TakeCalendarName(rest, kMonthNames);
}

bool TimeCursor::WeekdayName() {
  return TakeCalendarName(rest, kWeekdayNames).has_value();
}

std::optional<int> TimeCursor::Offset() {
  const bool named = AcceptWord("z") || AcceptWord("utc") || AcceptWord("gmt");
  TimeCursor ahead = *this;
  const bool west = ahead.Accept('-');
  if ((!west && !ahead.Accept('+')) || ahead.CountDigits() < 2) {
    return named ? std::optional(0) : std::nullopt;
  }
  const int hours = *ahead.Number(2);
  const bool has_minutes = ahead.Accept(':') || ahead.CountDigits() > 0;
  const int minutes = !has_minutes ? 0 : ahead.CountDigits() == 2 ? *ahead.Number(2) : 60;
  if (hours > 18 || minutes > 59) {
    return named ? std::optional(0) : std::nullopt;
  }
  rest = ahead.rest;
  return (hours * 3600 + minutes * 60) * (west ? -1 : 1);
}

std::optional<std::int32_t> ExactDays(CivilDate date) {
  if (date.year < 1 || date.year > 9999 || date.month < 1 || date.month > 12 || date.day < 1 ||
      date.day > 31) {
    return std::nullopt;
  }
  const std::int32_t days = DaysFromCivil(date);
  return date.day <= 28 || CivilFromDays(days).day == date.day ? std::optional(days) : std::nullopt;
}

}  // namespace skep::text
