#include "format/text/timestamp_formats.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/time_cursor.h"
#include "skep/error.h"

namespace skep::text {
namespace {

struct TimeFields {
  CivilDate date{1970, 1, 1};
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanos = 0;
  int offset = 0;
  int afternoon = 0;

  bool Read(char letter, int count, TimeCursor& cursor) {
    const auto take = [](int& field, std::optional<int> value) {
      field = value.value_or(0);
      return value.has_value();
    };
    switch (letter) {
      case 'M':
        return take(date.month, count > 2 ? cursor.MonthName() : cursor.Number(2));
      case 'd':
        return take(date.day, cursor.Number(2));
      case 'H':
        return take(hour, cursor.Number(2));
      case 'h':
        if (!take(hour, cursor.Number(2)) || hour < 1 || hour > 12) {
          return false;
        }
        hour %= 12;
        return true;
      case 'm':
        return take(minute, cursor.Number(2));
      case 's':
        return take(second, cursor.Number(2));
      case 'S':
        return take(nanos, cursor.Fraction());
      case 'a':
        afternoon = cursor.AcceptWord("pm") ? 12 : 0;
        return afternoon != 0 || cursor.AcceptWord("am");
      case 'E':
        return cursor.WeekdayName();
      case 'Z':
      case 'X':
        return take(offset, cursor.Offset());
      default:
        return take(date.year, cursor.Number(4));
    }
  }
};

// A fraction of a millisecond is dropped.
std::optional<Int128> ParseEpochMillis(std::string_view text) {
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::optional<std::int64_t> millis = ParseInt64(text.substr(0, point));
  constexpr std::int64_t kFirst = -62'135'596'800'000;
  constexpr std::int64_t kLast = 253'402'300'799'999;
  if (!millis || *millis < kFirst || *millis > kLast ||
      text.find_first_not_of("0123456789", point + 1) != std::string_view::npos) {
    return std::nullopt;
  }
  return Int128{*millis} * 1'000'000;
}

}  // namespace

TimestampFormats::TimestampFormats(std::string_view list) {
  std::vector<std::string> texts(1);
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == ',') {
      texts.emplace_back();
    } else {
      i += list[i] == '\\' && i + 1 < list.size() ? 1 : 0;
      texts.back() += list[i];
    }
  }
  for (const std::string& text : texts) {
    if (!text.empty()) {
      patterns_.push_back(EqualsIgnoreCase(text, "millis") ? Pattern() : Compile(text));
    }
  }
}

TimestampFormats::Pattern TimestampFormats::Compile(std::string_view text) {
  constexpr std::string_view kLetters = "yYuMdHhmsSaEZX";
  Pattern pattern = DatePattern::Split(text);
  for (const DatePattern::Part& part : pattern) {
    // Hive's releases disagree on the century of a two-digit year.
    const bool short_year = kLetters.find(part.letter) < 3 && part.count == 2;
    if (part.letter != 0 && (kLetters.find(part.letter) == std::string_view::npos || short_year)) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("'{}' is not supported in the timestamp.formats pattern {}",
                              part.text, QuoteString(text)),
                  "Use yyyy, M, d, H, h, m, s, S, a, E, Z and X, or the word millis.");
    }
  }
  return pattern;
}

std::optional<Int128> TimestampFormats::Match(const Pattern& pattern, std::string_view text) {
  TimeCursor cursor{text};
  TimeFields fields;
  const auto accept = [&](char c) { return cursor.Accept(c); };
  for (const DatePattern::Part& part : pattern) {
    if (part.letter == 0 ? !std::ranges::all_of(part.text, accept)
                         : !fields.Read(part.letter, part.count, cursor)) {
      return std::nullopt;
    }
  }
  const std::optional<std::int32_t> days = ExactDays(fields.date);
  const std::int64_t hour = fields.hour + (fields.hour < 12 ? fields.afternoon : 0);
  if (!cursor.rest.empty() || !days || hour > 23 || fields.minute > 59 || fields.second > 59) {
    return std::nullopt;
  }
  const std::int64_t seconds =
      *days * kSecondsPerDay + (hour * 60 + fields.minute) * 60 + fields.second - fields.offset;
  return Int128{seconds} * kNanosPerSecond + fields.nanos;
}

std::optional<Int128> TimestampFormats::Parse(std::string_view text) const {
  for (const Pattern& pattern : patterns_) {
    if (const auto value = pattern.empty() ? ParseEpochMillis(text) : Match(pattern, text)) {
      return value;
    }
  }
  return std::nullopt;
}

}  // namespace skep::text
