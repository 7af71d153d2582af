#include "functions/date_pattern.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include <fmt/format.h>

#include "functions/calendar.h"
#include "functions/letters.h"
#include "functions/zone_names.h"

namespace skep {
namespace {

using Text = std::string_view;

constexpr Text kPatternLetters = "GyYMLwWDdFEuaHkKhmsSzZX";

// Weeks start on Sunday, and a year's first is the one that has 1 January.
int DaysSinceSunday(std::int32_t days) {
  return (Weekday(days) + 1) % 7;
}

std::int32_t FirstWeekStart(int year) {
  const std::int32_t new_year = DaysFromCivil({year, 1, 1});
  return new_year - DaysSinceSunday(new_year);
}

struct Moment {
  std::int32_t days;
  CivilDate date;
  int second_of_day;
  int millis;

  int WeekYear() const { return date.year + (days >= FirstWeekStart(date.year + 1) ? 1 : 0); }

  int Number(char letter) const {
    const int hour = second_of_day / 3600;
    switch (letter) {
      case 'y':
        return YearOfEra(date.year);
      case 'Y':
        return WeekYear();
      case 'w':
        return (days - FirstWeekStart(WeekYear())) / 7 + 1;
      case 'W':
        return (date.day - 1 + DaysSinceSunday(days - date.day + 1)) / 7 + 1;
      case 'D':
        return days - DaysFromCivil({date.year, 1, 0});
      case 'd':
        return date.day;
      case 'F':
        return (date.day - 1) / 7 + 1;
      case 'u':
        return Weekday(days) + 1;
      case 'H':
        return hour;
      case 'k':
        return (hour + 23) % 24 + 1;
      case 'K':
        return hour % 12;
      case 'h':
        return (hour + 11) % 12 + 1;
      case 'm':
        return second_of_day / 60 % 60;
      case 's':
        return second_of_day % 60;
      case 'S':
        return millis;
      default:
        return date.month;
    }
  }

  Text Name(char letter) const {
    switch (letter) {
      case 'G':
        return kEras[date.year > 0 ? 1 : 0];
      case 'a':
        return kHalvesOfDay[second_of_day / (kSecondsPerDay / 2)];
      case 'E':
        return kWeekdayNames[Weekday(days)];
      default:
        return kMonthNames[date.month - 1];
    }
  }
};

void AppendOffset(std::string& out, int seconds, char letter, int count) {
  if (letter == 'X' && seconds == 0) {
    out += 'Z';
    return;
  }
  const int minutes = std::abs(seconds) / 60;
  fmt::format_to(std::back_inserter(out), "{}{:02}", seconds < 0 ? '-' : '+', minutes / 60);
  if (letter == 'Z' || count > 1) {
    fmt::format_to(std::back_inserter(out), "{}{:02}", letter == 'X' && count == 3 ? ":" : "",
                   minutes % 60);
  }
}

}  // namespace

bool DatePattern::Part::IsNumber() const {
  return letter == 'M' || letter == 'L' ? count < 3
                                        : Text("yYwWDdFuHkKhmsS").find(letter) != Text::npos;
}

std::vector<DatePattern::Part> DatePattern::Split(std::string_view pattern) {
  std::vector<Part> parts;
  bool quoted = false;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\'' && !pattern.substr(i).starts_with("''")) {
      quoted = !quoted;
      continue;
    }
    i += c == '\'' ? 1 : 0;
    const char letter = !quoted && IsAsciiLetter(c) ? c : '\0';
    if (parts.empty() || parts.back().letter != letter) {
      parts.push_back({letter});
    }
    ++parts.back().count;
    parts.back().text += c;
  }
  return parts;
}

std::optional<DatePattern> DatePattern::Compile(std::string_view pattern) {
  const auto is_known = [](const Part& part) {
    return part.letter == 0 || (kPatternLetters.find(part.letter) != Text::npos &&
                                (part.letter != 'X' || part.count <= 3));
  };
  DatePattern result;
  result.parts_ = Split(pattern);
  const bool is_valid =
      std::ranges::count(pattern, '\'') % 2 == 0 && std::ranges::all_of(result.parts_, is_known);
  return is_valid ? std::optional(std::move(result)) : std::nullopt;
}

void DatePattern::Append(std::string& out, Int128 instant, const TimeZone& zone) const {
  const auto [seconds, nanos] = SplitNanos(instant);
  const int offset = zone.OffsetAt(seconds);
  const std::int64_t days = FloorDiv(seconds + offset, kSecondsPerDay);
  const Moment moment{
      static_cast<std::int32_t>(days), CivilFromDays(static_cast<std::int32_t>(days)),
      static_cast<int>(seconds + offset - days * kSecondsPerDay), nanos / 1'000'000};
  for (const Part& part : parts_) {
    const auto& [letter, count, text] = part;
    if (letter == 0) {
      out += text;
    } else if (part.IsNumber()) {
      const bool short_year = (letter == 'y' || letter == 'Y') && count == 2;
      const fmt::format_int digits(short_year ? moment.Number(letter) % 100
                                              : moment.Number(letter));
      out.append(std::max(0, count - static_cast<int>(digits.size())), '0');
      out.append(digits.data(), digits.size());
    } else if (letter == 'z') {
      out += count < 4 ? zone.AbbreviationAt(seconds) : LongZoneName(zone, seconds);
    } else if (letter == 'Z' || letter == 'X') {
      AppendOffset(out, offset, letter, count);
    } else {
      out += moment.Name(letter).substr(0, count < 4 ? 3 : Text::npos);
    }
  }
}

}  // namespace skep
