#include "functions/date_pattern.h"

#include <algorithm>
#include <cstdlib>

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
  int hour;
  int second_of_hour;
  int millis;

  int WeekYear() const { return date.year + (days >= FirstWeekStart(date.year + 1) ? 1 : 0); }

  [[gnu::always_inline]] int Number(char letter) const {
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
        return second_of_hour / 60;
      case 's':
        return second_of_hour % 60;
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
        return kHalvesOfDay[hour / 12];
      case 'E':
        return kWeekdayNames[Weekday(days)];
      default:
        return kMonthNames[date.month - 1];
    }
  }
};

bool IsNumberField(char letter, int count) {
  return letter == 'M' || letter == 'L' ? count < 3
                                        : Text("yYwWDdFuHkKhmsS").find(letter) != Text::npos;
}

// With zeros in front, up to `width`.
[[gnu::always_inline]] inline void AppendField(TextBuffer& out, int number, int width) {
  const auto append_pair = [&](unsigned pair) {
    const char digits[] = {static_cast<char>('0' + pair / 10), static_cast<char>('0' + pair % 10)};
    std::memcpy(out.Extend(sizeof digits), digits, sizeof digits);
  };
  if (const auto value = static_cast<unsigned>(number); width == 2 && value < 100) {
    append_pair(value);
  } else if (width == 4 && value < 10'000) {
    append_pair(value / 100);
    append_pair(value % 100);
  } else {
    const fmt::format_int digits(number);
    for (int size = static_cast<int>(digits.size()); size < width; ++size) {
      out += '0';
    }
    std::memcpy(out.Extend(digits.size()), digits.data(), digits.size());
  }
}

void AppendOffset(TextBuffer& out, int seconds, char letter, int count) {
  if (letter == 'X' && seconds == 0) {
    out += 'Z';
    return;
  }
  const int minutes = std::abs(seconds) / 60;
  out += seconds < 0 ? '-' : '+';
  AppendField(out, minutes / 60, 2);
  if (letter == 'Z' || count > 1) {
    if (letter == 'X' && count == 3) {
      out += ':';
    }
    AppendField(out, minutes % 60, 2);
  }
}

}  // namespace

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
    parts.back().is_number = IsNumberField(letter, parts.back().count);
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
  DateLayout layout;
  const auto add = [&](const Part& part) {
    return part.letter == 0 ? layout.AddLiteral(part.text)
                            : layout.AddField(part.letter, part.count);
  };
  if (std::ranges::all_of(result.parts_, add)) {
    result.layout_ = layout;
  }
  const bool is_valid =
      std::ranges::count(pattern, '\'') % 2 == 0 && std::ranges::all_of(result.parts_, is_known);
  return is_valid ? std::optional(std::move(result)) : std::nullopt;
}

void DatePattern::Append(TextBuffer& out, Int128 instant, const TimeZone& zone) const {
  const std::int64_t seconds = SplitNanos(instant).seconds;
  if (!layout_ || !layout_->Append(out, seconds + zone.OffsetAt(seconds))) {
    AppendEachPart(out, instant, zone);
  }
}

void DatePattern::AppendEachPart(TextBuffer& out, Int128 instant, const TimeZone& zone) const {
  const auto [seconds, nanos] = SplitNanos(instant);
  const int offset = zone.OffsetAt(seconds);
  const std::int64_t days = FloorDiv(seconds + offset, kSecondsPerDay);
  const auto second_of_day = static_cast<int>(seconds + offset - days * kSecondsPerDay);
  const Moment moment{static_cast<std::int32_t>(days),
                      CivilFromDays(static_cast<std::int32_t>(days)), second_of_day / 3600,
                      second_of_day % 3600, nanos / 1'000'000};
  for (const auto& [letter, count, text, is_number] : parts_) {
    if (letter == 0) {
      count == 1 ? out += text[0] : out += text;
    } else if (is_number) {
      const int number = moment.Number(letter);
      const bool short_year = count == 2 && (letter == 'y' || letter == 'Y');
      AppendField(out, short_year ? number % 100 : number, count);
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
