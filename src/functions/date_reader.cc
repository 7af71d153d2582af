#include "functions/date_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/strings.h"
#include "functions/calendar.h"
#include "functions/java.h"
#include "types/value_text.h"

namespace skep {
namespace {

using Text = std::string_view;
using std::int64_t;

std::size_t DigitCount(Text text) {
  return std::ranges::find_if_not(text, IsDigit) - text.begin();
}

// As Java reads a whole number: it may have a minus and an exponent, and is then cut to 32 bits.
std::optional<int> TakeFieldNumber(Text& text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const std::size_t digits = DigitCount(text.substr(sign));
  if (digits == 0) {
    return std::nullopt;
  }
  std::size_t size = sign + digits;
  if (text.substr(size).starts_with('E')) {
    const std::size_t mark = text.substr(size).starts_with("E-") ? 2 : 1;
    const std::size_t exponent = DigitCount(text.substr(size + mark));
    size += exponent > 0 ? mark + exponent : 0;
  }
  const Text number = text.substr(0, size);
  text.remove_prefix(size);
  if (const std::optional<int64_t> whole = ParseInt64(number)) {
    return static_cast<int>(*whole);
  }
  const double real = *ParseDouble(number);
  return std::abs(real) < 0x1p63 ? static_cast<int>(static_cast<int64_t>(real))
                                 : SaturatingCast<int>(real);
}

// Seconds east of UTC, from text in the shape of `form`, such as "+hh:mm".
std::optional<int> TakeOffsetLike(Text& text, Text form) {
  if (text.size() < form.size() || (text[0] != '+' && text[0] != '-')) {
    return std::nullopt;
  }
  int hours = 0;
  int minutes = 0;
  for (std::size_t i = 1; i < form.size(); ++i) {
    if (form[i] == ':' ? text[i] != ':' : !IsDigit(text[i])) {
      return std::nullopt;
    }
    if (int& value = form[i] == 'h' ? hours : minutes; form[i] != ':') {
      value = value * 10 + text[i] - '0';
    }
  }
  if (hours > 23 || minutes > 59) {
    return std::nullopt;
  }
  const int sign = text[0] == '-' ? -1 : 1;
  text.remove_prefix(form.size());
  return sign * (hours * 3600 + minutes * 60);
}

// The fields read so far, by their pattern letters. Where they disagree, the later ones count.
class DateFields {
 public:
  void Set(char letter, int value) {
    switch (letter) {
      case 'k':
        return Set('H', value == 24 ? 0 : value);
      case 'h':
        return Set('K', value == 12 ? 0 : value);
      case 'L':
        return Set('M', value);
      case 'E':
        return Set('u', value);
      default:
        fields_[letter - 'A'] = {value, ++count_};
    }
  }

  void AddCentury() {
    fields_['y' - 'A'].value += 100;
    fields_['Y' - 'A'].value += 100;
  }

  int64_t WallClockMillis() const {
    const int by_half = Both('K', 'a');
    const bool of_day = Order('H') > 0 && Order('H') >= by_half;
    const int64_t hours = of_day ? Get('H', 0) : Get('K', 0) + (Get('a', 1) - 1) * 12;
    const int64_t millis = ((hours * 60 + Get('m', 0)) * 60 + Get('s', 0)) * 1000 + Get('S', 0);
    constexpr int64_t kMillisPerDay = kSecondsPerDay * 1000;
    return (Order('Y') > Order('y') ? WeekDate() : Date()) * kMillisPerDay + millis;
  }

 private:
  struct Field {
    int value = 0;
    int order = 0;  // From 1, if it was read.
  };

  int Order(char letter) const { return fields_[letter - 'A'].order; }
  int Both(char one, char other) const {
    return Order(one) > 0 && Order(other) > 0 ? std::max(Order(one), Order(other)) : 0;
  }
  int64_t Get(char letter, int otherwise) const {
    return Order(letter) > 0 ? fields_[letter - 'A'].value : otherwise;
  }

  // Years repeat every 400, which keeps the count of days from overflowing.
  static int64_t FirstOfMonth(int64_t year, int64_t month) {
    constexpr int64_t kDaysIn400Years = 146'097;
    const int64_t months = year * 12 + month - 1;
    const int64_t cycles = FloorDiv(months, 400 * 12);
    const auto rest = static_cast<int>(months - cycles * 400 * 12);
    return cycles * kDaysIn400Years + DaysFromCivil({rest / 12, rest % 12 + 1, 1});
  }

  static int64_t OnOrBefore(int64_t day, int64_t days_since_sunday) {
    constexpr int kEpochSinceSunday = 4;
    const int64_t distance = day + kEpochSinceSunday - days_since_sunday;
    return day - (distance - FloorDiv(distance, 7) * 7);
  }

  // Java passes on a number that is no weekday as if 1 were Sunday.
  int64_t DaysSinceSunday() const {
    const int64_t weekday = Get('u', 7);
    return weekday >= 1 && weekday <= 7 ? weekday % 7 : weekday - 1;
  }

  // Weeks start on Sunday, and the first is the one that has the day `first`.
  int64_t InWeek(int64_t first, int64_t week) const {
    return OnOrBefore(OnOrBefore(first, 0) + 6, DaysSinceSunday()) + (week - 1) * 7;
  }

  int64_t WeekDate() const {
    const int64_t weekday = Get('u', 7);
    const int64_t weeks_over = weekday >= 1 && weekday <= 7 ? 0 : FloorDiv(weekday - 1, 7);
    const int64_t since_sunday = (weekday - FloorDiv(weekday, 7) * 7);
    return OnOrBefore(FirstOfMonth(Get('Y', 0), 1), 0) + (Get('w', 1) - 1 + weeks_over) * 7 +
           since_sunday;
  }

  // The letter of the field that picks the day: d, D, or one of w, W and F with the weekday.
  char DayLetter() const {
    using Choice = std::pair<int, char>;
    const auto later_week = [&](char letter) { return Choice(Both(letter, 'u'), letter); };
    const auto earlier = [&](const Choice& a, const Choice& b) {
      return std::pair(a.first, Order(a.second)) < std::pair(b.first, Order(b.second));
    };
    Choice best = std::max({Choice(Order('d'), 'd'), Choice(Order('D'), 'D'), later_week('w'),
                            later_week('W'), later_week('F')},
                           earlier);
    if (best.first == 0) {
      best = std::max({Choice(Order('w'), 'w'), Choice(Order('W'), 'W'),
                       Choice(std::max(Order('F'), Order('u')), 'F')},
                      earlier);
    }
    return best.first == 0 ? 'd' : best.second;
  }

  int64_t Date() const {
    const int64_t year = Get('G', 2) == 1 ? 1 - Get('y', 1970) : Get('y', 1970);
    const int64_t month = Get('M', 1);
    switch (DayLetter()) {
      case 'D':
        return FirstOfMonth(year, 1) + Get('D', 1) - 1;
      case 'w':
        return InWeek(FirstOfMonth(year, 1), Get('w', 1));
      case 'W':
        return InWeek(FirstOfMonth(year, month), Get('W', 1));
      case 'F': {
        const int64_t nth = Get('F', 1);  // From the month's end, if it is negative.
        const int64_t last = nth >= 0 ? FirstOfMonth(year, month) + nth * 7
                                      : FirstOfMonth(year, month + 1) + (nth + 1) * 7;
        return OnOrBefore(last - 1, DaysSinceSunday());
      }
      default:
        return FirstOfMonth(year, month) + Get('d', 1) - 1;
    }
  }

  std::array<Field, 'z' - 'A' + 1> fields_;
  int count_ = 0;
};

// What the letters z, Z and X have read.
struct ZoneField {
  bool Take(const DatePattern::Part& part, Text& text, ZoneNameReader& names) {
    named.reset();
    offset.reset();
    const bool gmt = part.letter != 'X' && EqualsIgnoreCase(text.substr(0, 3), "GMT");
    text.remove_prefix(gmt ? 3 : 0);
    if (text.starts_with('+') || text.starts_with('-')) {
      constexpr Text kIsoForms[] = {"+hh", "+hhmm", "+hh:mm"};
      offset = TakeOffsetLike(text, part.letter == 'X'    ? kIsoForms[part.count - 1]
                                    : !gmt                ? "+hhmm"
                                    : text.find(':') == 2 ? "+h:mm"
                                                          : "+hh:mm");
    } else if (gmt) {
      offset = 0;
    } else if (part.letter != 'X') {
      named = names.Take(text);
    } else if (text.starts_with('Z')) {
      text.remove_prefix(1);
      offset = 0;
    }
    return offset || named;
  }

  std::optional<int> offset;
  std::optional<NamedZone> named;
};

std::span<const Text> NamesOfField(char letter) {
  using Names = std::span<const Text>;
  return letter == 'G'   ? Names(kEras)
         : letter == 'a' ? Names(kHalvesOfDay)
         : letter == 'E' ? Names(kWeekdayNames)
                         : Names(kMonthNames);
}

Text WithoutBlanks(Text text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

}  // namespace

DateReader::DateReader(TimeZone zone, Int128 now)
    : zone_(std::move(zone)), zone_names_(zone_, SplitNanos(now).seconds) {
  const std::int32_t first_day = AddMonths(DayOf(now), -80 * 12);
  century_start_ = SplitNanos(now + Midnight(first_day - DayOf(now))).seconds;
  century_start_year_ = CivilFromDays(first_day).year;
}

std::optional<std::int64_t> DateReader::Read(const DatePattern& pattern, std::string_view text) {
  DateFields fields;
  ZoneField zone;
  bool in_first_year = false;  // Of the century for short years.
  const std::vector<DatePattern::Part>& parts = pattern.parts();
  if (parts.empty()) {
    return std::nullopt;
  }
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    if (part->letter == 0) {
      if (!text.starts_with(part->text)) {
        return std::nullopt;
      }
      text.remove_prefix(part->text.size());
      continue;
    }
    if (part->letter == 'z' || part->letter == 'Z' || part->letter == 'X') {
      text = WithoutBlanks(text);
      if (!zone.Take(*part, text, zone_names_)) {
        return std::nullopt;
      }
      continue;
    }
    std::optional<int> value;
    if (part->IsNumber()) {
      // Only a number that touches the next field is limited to its count of letters.
      const bool touches = part + 1 != parts.end() && part[1].letter != 0;
      const Text room = WithoutBlanks(touches ? text.substr(0, part->count) : text);
      Text rest = room;
      value = touches && std::ssize(text) < part->count ? std::nullopt : TakeFieldNumber(rest);
      text.remove_prefix(rest.data() - text.data());
      if (value && (part->letter | 0x20) == 'y' && part->count <= 2 &&
          room.size() - rest.size() == 2 && IsDigit(room[0])) {
        value = century_start_year_ + (*value + 100 - century_start_year_ % 100) % 100;
        in_first_year = value == century_start_year_;
      }
    } else {
      value = TakeCalendarName(text, NamesOfField(part->letter));
    }
    if (!value) {
      return std::nullopt;
    }
    fields.Set(part->letter, *value);
  }
  const auto instant = [&] {
    const int64_t millis = fields.WallClockMillis();
    const int64_t wall_clock = FloorDiv(millis, 1000);
    const int64_t seconds =
        zone.offset  ? wall_clock - *zone.offset
        : zone.named ? zone.named->ToInstant(wall_clock)
                     : SplitNanos(zone_.ToInstant(Int128{wall_clock} * kNanosPerSecond)).seconds;
    return seconds + (seconds < 0 && millis % 1000 != 0 ? 1 : 0);  // Hive rounds toward zero.
  };
  if (in_first_year && instant() < century_start_) {
    fields.AddCentury();
  }
  return instant();
}

}  // namespace skep
