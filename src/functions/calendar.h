// Calendar arithmetic that several functions share, and the lenient way in which casts read times.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "types/datetime.h"
#include "types/time_zone.h"

namespace skep {

inline std::int32_t DayOf(Int128 timestamp) {
  return static_cast<std::int32_t>(FloorDiv(SplitNanos(timestamp).seconds, kSecondsPerDay));
}
inline Int128 Midnight(std::int32_t days) {
  return Int128{days} * kNanosPerDay;
}

std::int32_t EndOfMonth(std::int32_t days);
// A day that the new month lacks becomes its last.
std::int32_t AddMonths(std::int32_t days, std::int32_t months);
// Monday is 0.
inline int Weekday(std::int32_t days) {
  return days + 3 - FloorDiv(days + 3, 7) * 7;
}
inline constexpr std::string_view kWeekdayNames[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                     "Friday", "Saturday", "Sunday"};
inline constexpr std::string_view kMonthNames[] = {"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};
// Removes one of `names` from the start of `text`, where it may be in any case and cut to three
// letters. Returns its place, from 1.
std::optional<int> TakeCalendarName(std::string_view& text,
                                    std::span<const std::string_view> names);

struct ZonedTime {
  Int128 wall_clock;
  std::optional<TimeZone> zone;
};

// A date, then perhaps a time, then perhaps a zone. Other text after a space is ignored, along with
// the time.
std::optional<ZonedTime> ParseZonedTime(std::string_view text);

}  // namespace skep
