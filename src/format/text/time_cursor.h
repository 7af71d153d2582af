// Reads the parts of a date or time off the front of some text. A step that fails takes nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "types/datetime.h"

namespace skep::text {

struct TimeCursor {
  bool Accept(char c);
  // In any case.
  bool AcceptWord(std::string_view word);
  // Returns whether there were any.
  bool SkipSpaces();
  // The size of the run of digits that comes next.
  std::size_t CountDigits() const;

  std::optional<int> Number(std::size_t most_digits);
  // Up to nine digits after a point, in nanoseconds.
  std::optional<int> Fraction();
  // An English name, whole or as three letters. January is 1.
  std::optional<int> MonthName();
  bool WeekdayName();
  // "Z", "UTC", "+01", "+0100" or "+01:00", in seconds.
  std::optional<int> Offset();

  std::string_view rest;
};

// Nullopt unless the calendar has that day, in the years 1 to 9999.
std::optional<std::int32_t> ExactDays(CivilDate date);

}  // namespace skep::text
