#include "functions/calendar.h"

#include <algorithm>

#include "base/strings.h"

namespace skep {
namespace {

int DaysInMonth(int year, int month) {
  constexpr int kLengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return kLengths[month - 1] + (month == 2 && leap ? 1 : 0);
}

}  // namespace

std::int32_t EndOfMonth(std::int32_t days) {
  const CivilDate date = CivilFromDays(days);
  return days - date.day + DaysInMonth(date.year, date.month);
}

std::int32_t AddMonths(std::int32_t days, std::int32_t months) {
  const CivilDate date = CivilFromDays(days);
  const std::int64_t total = std::int64_t{date.year} * 12 + date.month - 1 + months;
  const auto year = static_cast<int>(FloorDiv(total, 12));
  const auto month = static_cast<int>(total - std::int64_t{year} * 12) + 1;
  return DaysFromCivil({year, month, std::min(date.day, DaysInMonth(year, month))});
}

std::optional<int> TakeCalendarName(std::string_view& text,
                                    std::span<const std::string_view> names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = names[i];
    const std::size_t most = std::min(name.size(), text.size());
    std::size_t same = 0;
    while (same < most && (text[same] | 0x20) == (name[same] | 0x20)) {
      ++same;
    }
    if (same == name.size() || same >= 3) {
      text.remove_prefix(same == name.size() ? same : 3);
      return static_cast<int>(i) + 1;
    }
  }
  return std::nullopt;
}

std::optional<ZonedTime> ParseZonedTime(std::string_view text) {
  if (const std::optional<Int128> plain = ParseTimestamp(text, true)) {
    return ZonedTime{*plain};
  }
  text = Trim(text);
  // A zone starts with a capital or a sign, somewhere after the shortest date. But the end of
  // "2024-01-31-05" is an hour or a serial number, and no offset.
  const std::string_view starts =
      std::string_view("+-ABCDEFGHIJKLMNOPQRSTUVWXYZ").substr(text.find(':') < text.size() ? 0 : 2);
  for (std::size_t at = text.find_first_of(starts, std::size("1-1-1") - 1);
       at != std::string_view::npos; at = text.find_first_of(starts, at + 1)) {
    if (const std::optional<Int128> time = ParseTimestamp(text.substr(0, at), true)) {
      if (std::optional<TimeZone> zone = TimeZone::Find(text.substr(at))) {
        return ZonedTime{*time, std::move(zone)};
      }
    }
  }
  const std::optional<std::int32_t> date = ParseDate(text);
  return date ? std::optional(ZonedTime{Midnight(*date)}) : std::nullopt;
}

}  // namespace skep
