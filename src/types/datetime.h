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

namespace datetime_internal {

// Both calendars count in years that start on 1 March, which puts the leap day last.
inline constexpr std::int64_t kGregorianEpoch = 719'468;  // Days from 0000-03-01 to 1970-01-01.
inline constexpr std::int64_t kDaysIn400Years = 146'097;
inline constexpr std::int64_t kDaysIn4Years = 1'461;

struct MarchDate {
  std::int64_t year;
  int day;  // From 0.
};

[[gnu::always_inline]] inline MarchDate ToMarchDate(CivilDate date) {
  const int early = static_cast<int>(date.month <= 2);
  const int month = date.month - 3 + 12 * early;
  return {date.year - early, (153 * month + 2) / 5 + date.day - 1};
}

[[gnu::always_inline]] inline CivilDate FromMarchDate(MarchDate date) {
  const unsigned month = (5U * date.day + 2) / 153;
  const int early = static_cast<int>(month >= 10);
  return {static_cast<int>(date.year) + early, static_cast<int>(month) + 3 - 12 * early,
          date.day - static_cast<int>((153 * month + 2) / 5) + 1};
}

}  // namespace datetime_internal

// These two are inline because a CivilDate takes longer to pass than to compute.
[[gnu::always_inline]] inline std::int32_t DaysFromCivil(CivilDate date) {
  using namespace datetime_internal;
  const auto [year, day] = ToMarchDate(date);
  const std::int64_t century = FloorDiv(year, 100);
  const std::int64_t leap_days = (year >> 2) - century + (century >> 2);
  return static_cast<std::int32_t>(year * 365 + leap_days + day - kGregorianEpoch);
}

[[gnu::always_inline]] inline CivilDate CivilFromDays(std::int32_t days) {
  using namespace datetime_internal;
  // Counting from far enough back spares the divisions a sign.
  constexpr std::int64_t kCycles = 20'000;
  const std::uint64_t count = days + kGregorianEpoch + kCycles * kDaysIn400Years;
  const std::uint64_t century = (4 * count + 3) / kDaysIn400Years;
  // Putting back the leap days that centuries skip leaves a Julian count.
  const std::uint64_t julian = count + century - century / 4;
  const std::uint64_t year = (4 * julian + 3) / kDaysIn4Years;
  return FromMarchDate({static_cast<std::int64_t>(year) - 400 * kCycles,
                        static_cast<int>(julian - year * kDaysIn4Years / 4)});
}

struct SplitTimestamp {
  std::int64_t seconds;
  std::int32_t nanos;  // Never negative.
};

inline SplitTimestamp SplitNanos(Int128 timestamp) {
  const auto narrow = static_cast<std::int64_t>(timestamp);
  const std::int64_t seconds =
      narrow == timestamp ? FloorDiv(narrow, kNanosPerSecond)
                          : static_cast<std::int64_t>(FloorDiv(timestamp, kNanosPerSecond));
  return {seconds, static_cast<std::int32_t>(narrow - seconds * kNanosPerSecond)};
}

// Rounds down.
inline std::int64_t MicrosOf(Int128 timestamp) {
  const auto [seconds, nanos] = SplitNanos(timestamp);
  return seconds * 1'000'000 + nanos / 1000;
}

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
