// Dates (days since 1970) and timestamps (nanoseconds since 1970), proleptic Gregorian.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "skep/type.h"

namespace skep {

// 1582-10-15. The hybrid and proleptic calendars agree from this day on.
inline constexpr std::int32_t kFirstGregorianDay = -141'427;

inline constexpr std::int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr std::int64_t kSecondsPerDay = 86'400;
inline constexpr std::int64_t kNanosPerDay = kNanosPerSecond * kSecondsPerDay;

// Division that rounds down, for a positive divisor.
template <class T>
constexpr T FloorDiv(T value, std::int64_t divisor) {
  return static_cast<T>(value / divisor - (value % divisor < 0 ? 1 : 0));
}

struct CivilDate {
  int year;
  int month;  // From 1.
  int day;    // From 1. DaysFromCivil lets a day past the month's end roll into the next.
};

// The year that Hive shows. It counts backwards before year 1, so "0000-00-00" prints as
// 0002-11-30.
constexpr int YearOfEra(int year) {
  return year > 0 ? year : 1 - year;
}

std::int32_t DaysFromCivil(CivilDate date);
CivilDate CivilFromDays(std::int32_t days);

struct SplitTimestamp {
  std::int64_t seconds;
  std::int32_t nanos;  // Never negative.
};

SplitTimestamp SplitNanos(Int128 timestamp);

// Old files count days before 1582-10-15 in the Julian calendar. These keep the year, month and
// day, and change the count.
std::int32_t HybridToProleptic(std::int32_t days);
std::int32_t ProlepticToHybrid(std::int32_t days);

// As Hive 3.1 reads "2020-1-2", with an optional time after it.
std::optional<std::int32_t> ParseDate(std::string_view text);
// As Hive 3.1 reads "2020-01-02 03:04:05.678". A cast takes a bare date; a text file does not.
std::optional<Int128> ParseTimestamp(std::string_view text, bool allow_bare_date);
// "1-2" and "1 02:03:04.5", each with an optional sign.
std::optional<std::int32_t> ParseYearMonthInterval(std::string_view text);
std::optional<Int128> ParseDayTimeInterval(std::string_view text);

void AppendDate(std::string& out, std::int32_t days);
void AppendTimestamp(std::string& out, Int128 timestamp);
void AppendYearMonthInterval(std::string& out, std::int32_t months);
void AppendDayTimeInterval(std::string& out, Int128 nanos);

}  // namespace skep
