#include "functions/date_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/byte_search.h"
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
std::optional<int> TakeAnyFieldNumber(Text& text) {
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

[[gnu::always_inline]] inline std::optional<int> TakeFieldNumber(Text& text) {
  int value = 0;
  std::size_t size = 0;
  for (; size < text.size() && IsDigit(text[size]); ++size) {
    value = value * 10 + (text[size] - '0');
  }
  if (size == 0 || size > 9 || (size < text.size() && text[size] == 'E')) [[unlikely]] {
    Text rest = text;  // Which leaves `text` in registers.
    const std::optional<int> number = TakeAnyFieldNumber(rest);
    text = rest;
    return number;
  }
  text.remove_prefix(size);
  return value;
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
  [[gnu::always_inline]] void Set(char letter, int value) {
    const bool is_zero = (letter == 'k' && value == 24) || (letter == 'h' && value == 12);
    values_[SlotOf(letter)] = is_zero ? 0 : value;
    orders_[SlotOf(letter)] = ++count_;
  }

  void AddCentury() {
    values_[SlotOf('y')] += 100;
    values_[SlotOf('Y')] += 100;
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
  static constexpr Text kLetters = "GyYMwWDdFuaHKmsS";
  static constexpr auto kSlots = [] {
    std::array<std::uint8_t, 'z' + 1> slots{};
    for (std::size_t slot = 0; slot < kLetters.size(); ++slot) {
      slots[kLetters[slot]] = static_cast<std::uint8_t>(slot);
    }
    for (const Text same : {"kH", "hK", "LM", "Eu"}) {
      slots[same[0]] = slots[same[1]];
    }
    return slots;
  }();

  [[gnu::always_inline]] static std::size_t SlotOf(char letter) { return kSlots[letter]; }
  [[gnu::always_inline]] int Order(char letter) const { return orders_[SlotOf(letter)]; }
  int Both(char one, char other) const {
    return Order(one) > 0 && Order(other) > 0 ? std::max(Order(one), Order(other)) : 0;
  }
  [[gnu::always_inline]] int64_t Get(char letter, int otherwise) const {
    return Order(letter) > 0 ? values_[SlotOf(letter)] : otherwise;
  }

  // Years repeat every 400, which keeps the count of days from overflowing.
  static int64_t FirstOfMonth(int64_t year, int64_t month) {
    if (year >= 0 && year <= 9999 && month >= 1 && month <= 12) {
      return DaysFromCivil({static_cast<int>(year), static_cast<int>(month), 1});
    }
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
    const bool is_plain = Order('D') + Order('w') + Order('W') + Order('F') + Order('u') == 0;
    switch (is_plain ? 'd' : DayLetter()) {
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

  std::array<int, kLetters.size()> values_{};
  std::array<int, kLetters.size()> orders_{};  // From 1, for those that were read.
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

[[gnu::always_inline]] inline Text WithoutBlanks(Text text) {
  while (!text.empty() && (text[0] == ' ' || text[0] == '\t')) {
    text.remove_prefix(1);
  }
  return text;
}

}  // namespace

DateReader::DateReader(TimeZone zone, Int128 now)
    : zone_(std::move(zone)), zone_names_(zone_, SplitNanos(now).seconds) {
  const std::int32_t first_day = AddMonths(DayOf(now), -80 * 12);
  century_start_ = SplitNanos(now + Midnight(first_day - DayOf(now))).seconds;
  century_start_year_ = CivilFromDays(first_day).year;
}

std::optional<std::int64_t> DateReader::ReadEachPart(const DatePattern& pattern,
                                                     std::string_view text) {
  DateFields fields;
  ZoneField zone;
  bool in_first_year = false;  // Of the century for short years.
  const std::vector<DatePattern::Part>& parts = pattern.parts();
  if (parts.empty()) {
    return std::nullopt;
  }
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    if (part->letter == 0) {
      if (!SameText(text.substr(0, part->text.size()), part->text)) {
        return std::nullopt;
      }
      text.remove_prefix(part->text.size());
      continue;
    }
    if (part->letter == 'z' || part->letter == 'Z' || part->letter == 'X') {
      Text rest = WithoutBlanks(text);
      if (!zone.Take(*part, rest, zone_names_)) {
        return std::nullopt;
      }
      text = rest;
      continue;
    }
    std::optional<int> value;
    if (part->is_number) {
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
      Text rest = text;
      value = TakeCalendarName(rest, NamesOfField(part->letter));
      text = rest;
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
