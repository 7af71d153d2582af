#include "types/datetime.h"

#include <cstdlib>
#include <iterator>
#include <limits>

#include <fmt/format.h>

#include "types/decimal.h"

namespace skep {
namespace {

constexpr int kFractionDigits = 9;

// Both calendars count in years that start on 1 March, which puts the leap day last.
constexpr std::int64_t kGregorianEpoch = 719'468;  // Days from 0000-03-01 to 1970-01-01.
constexpr std::int64_t kJulianEpoch = 719'470;
constexpr std::int64_t kDaysIn400Years = 146'097;
constexpr std::int64_t kDaysIn4Years = 1'461;

struct MarchDate {
  std::int64_t year;
  int day;  // From 0.
};

MarchDate ToMarchDate(CivilDate date) {
  const bool early = date.month <= 2;
  const int month = date.month + (early ? 9 : -3);
  return {date.year - (early ? 1 : 0), (153 * month + 2) / 5 + date.day - 1};
}

CivilDate FromMarchDate(MarchDate date) {
  const int month = (5 * date.day + 2) / 153;
  const bool early = month >= 10;
  return {static_cast<int>(date.year) + (early ? 1 : 0), month + (early ? -9 : 3),
          date.day - (153 * month + 2) / 5 + 1};
}

// Splits a count of days in which every fourth year is a leap year.
MarchDate SplitJulianDays(std::int64_t days) {
  const std::int64_t year = FloorDiv(4 * days + 3, kDaysIn4Years);
  return {year, static_cast<int>(days - FloorDiv(year * kDaysIn4Years, 4))};
}

// Reads text from left to right. After one step fails, `ok` stays false.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : next_(text.begin()), end_(text.end()) {
    while (next_ != end_ && static_cast<unsigned char>(*next_) <= ' ') {
      ++next_;
    }
    while (next_ != end_ && static_cast<unsigned char>(end_[-1]) <= ' ') {
      --end_;
    }
  }

  bool ok() const { return ok_; }
  bool Finished() const { return ok_ && next_ == end_; }

  bool Accept(char c) {
    const bool found = next_ != end_ && *next_ == c;
    next_ += found ? 1 : 0;
    return found;
  }

  void Expect(char c) { ok_ = Accept(c) && ok_; }

  int Sign() {
    if (Accept('-')) {
      return -1;
    }
    Accept('+');
    return 1;
  }

  std::int64_t Number(int max_digits) {
    std::int64_t value = 0;
    ok_ = ok_ && AtDigit();
    for (int i = 0; i < max_digits && AtDigit(); ++i) {
      value = value * 10 + (*next_++ - '0');
    }
    return value;
  }

  // In nanoseconds; zero if there is no point.
  std::int64_t Fraction() {
    if (!Accept('.') || !AtDigit()) {
      return 0;
    }
    const char* start = next_;
    const std::int64_t value = Number(kFractionDigits);
    const int missing = kFractionDigits - static_cast<int>(next_ - start);
    return value * static_cast<std::int64_t>(PowerOfTen(missing));
  }

  void SkipDigits() {
    while (AtDigit()) {
      ++next_;
    }
  }

  // A month or day out of range rolls over, as it does in Hive 3.1.
  std::int32_t Date() {
    const int sign = Accept('-') ? -1 : 1;
    const auto year = static_cast<int>(Number(6)) * sign;
    Expect('-');
    const auto month = static_cast<int>(Number(2)) - 1;
    Expect('-');
    const auto day = static_cast<int>(Number(2));
    const int extra_years = FloorDiv(month, 12);
    return DaysFromCivil({year + extra_years, month - extra_years * 12 + 1, day});
  }

 private:
  bool AtDigit() const { return next_ != end_ && *next_ >= '0' && *next_ <= '9'; }

  const char* next_;
  const char* end_;
  bool ok_ = true;
};

void WriteTwoDigits(char* out, unsigned value) {
  out[0] = static_cast<char>('0' + value / 10);
  out[1] = static_cast<char>('0' + value % 10);
}

void AppendTimeOfDay(std::string& out, unsigned seconds) {
  char text[] = " 00:00:00";
  WriteTwoDigits(text + 1, seconds / 3600);
  WriteTwoDigits(text + 4, seconds / 60 % 60);
  WriteTwoDigits(text + 7, seconds % 60);
  out.append(text, sizeof text - 1);
}

void AppendNanos(std::string& out, unsigned nanos) {
  char text[] = ".000000000";
  for (int i = kFractionDigits; nanos != 0; --i, nanos /= 10) {
    text[i] = static_cast<char>('0' + nanos % 10);
  }
  out.append(text, sizeof text - 1);
}

}  // namespace

std::int32_t DaysFromCivil(CivilDate date) {
  const auto [year, day] = ToMarchDate(date);
  const std::int64_t century = FloorDiv(year, 100);
  const std::int64_t leap_days = (year >> 2) - century + (century >> 2);
  return static_cast<std::int32_t>(year * 365 + leap_days + day - kGregorianEpoch);
}

CivilDate CivilFromDays(std::int32_t days) {
  const std::int64_t count = days + kGregorianEpoch;
  const std::int64_t century = FloorDiv(4 * count + 3, kDaysIn400Years);
  // Putting back the leap days that centuries skip leaves a Julian count.
  return FromMarchDate(SplitJulianDays(count + century - (century >> 2)));
}

SplitTimestamp SplitNanos(Int128 timestamp) {
  const auto narrow = static_cast<std::int64_t>(timestamp);
  const std::int64_t seconds =
      narrow == timestamp ? FloorDiv(narrow, kNanosPerSecond)
                          : static_cast<std::int64_t>(FloorDiv(timestamp, kNanosPerSecond));
  return {seconds, static_cast<std::int32_t>(timestamp - Int128{seconds} * kNanosPerSecond)};
}

std::int32_t HybridToProleptic(std::int32_t days) {
  if (days >= kFirstGregorianDay) {
    return days;
  }
  return DaysFromCivil(FromMarchDate(SplitJulianDays(days + kJulianEpoch)));
}

std::int32_t ProlepticToHybrid(std::int32_t days) {
  if (days >= kFirstGregorianDay) {
    return days;
  }
  const auto [year, day] = ToMarchDate(CivilFromDays(days));
  return static_cast<std::int32_t>(FloorDiv(year * kDaysIn4Years, 4) + day - kJulianEpoch);
}

std::optional<std::int32_t> ParseDate(std::string_view text) {
  Scanner scanner(text);
  const std::int32_t days = scanner.Date();
  if (scanner.Finished() || (scanner.ok() && (scanner.Accept(' ') || scanner.Accept('T')))) {
    return days;
  }
  return std::nullopt;
}

std::optional<Int128> ParseTimestamp(std::string_view text, bool allow_bare_date) {
  Scanner scanner(text);
  const Int128 midnight = Int128{scanner.Date()} * kNanosPerDay;
  if (allow_bare_date && scanner.Finished()) {
    return midnight;
  }
  const bool iso = scanner.Accept('T');
  if (!iso) {
    scanner.Expect(' ');
  }
  std::int64_t seconds = scanner.Number(2) * 3600;
  scanner.Expect(':');
  seconds += scanner.Number(2) * 60;
  if (!iso || !scanner.Finished()) {
    scanner.Expect(':');
    seconds += scanner.Number(2);
  }
  const std::int64_t nanos = scanner.Fraction();
  if (allow_bare_date && nanos != 0) {  // A cast drops digits beyond the ninth.
    scanner.SkipDigits();
  }
  if (!scanner.Finished()) {
    return std::nullopt;
  }
  return midnight + seconds * kNanosPerSecond + nanos;
}

std::optional<std::int32_t> ParseYearMonthInterval(std::string_view text) {
  Scanner scanner(text);
  const int sign = scanner.Sign();
  const std::int64_t years = scanner.Number(10);
  scanner.Expect('-');
  const std::int64_t months = scanner.Number(10);
  const std::int64_t total = years * 12 + months;
  if (!scanner.Finished() || months > 11 || total > std::numeric_limits<std::int32_t>::max()) {
    return std::nullopt;
  }
  return static_cast<std::int32_t>(sign * total);
}

std::optional<Int128> ParseDayTimeInterval(std::string_view text) {
  Scanner scanner(text);
  const int sign = scanner.Sign();
  const std::int64_t days = scanner.Number(10);
  scanner.Expect(' ');
  const std::int64_t hours = scanner.Number(10);
  scanner.Expect(':');
  const std::int64_t minutes = scanner.Number(10);
  scanner.Expect(':');
  const std::int64_t seconds = scanner.Number(10);
  const std::int64_t nanos = scanner.Fraction();
  scanner.SkipDigits();
  if (!scanner.Finished() || days > std::numeric_limits<std::int32_t>::max() || hours > 23 ||
      minutes > 59 || seconds > 59) {
    return std::nullopt;
  }
  const Int128 total = days * kSecondsPerDay + hours * 3600 + minutes * 60 + seconds;
  return sign * (total * kNanosPerSecond + nanos);
}

void AppendDate(std::string& out, std::int32_t days) {
  const auto [signed_year, month, day] = CivilFromDays(days);
  const int year = YearOfEra(signed_year);
  if (year > 9999) {
    fmt::format_to(std::back_inserter(out), "+{}-{:02}-{:02}", year, month, day);
    return;
  }
  char text[] = "0000-00-00";
  WriteTwoDigits(text, year / 100);
  WriteTwoDigits(text + 2, year % 100);
  WriteTwoDigits(text + 5, month);
  WriteTwoDigits(text + 8, day);
  out.append(text, sizeof text - 1);
}

void AppendTimestamp(std::string& out, Int128 timestamp) {
  const auto [seconds, nanos] = SplitNanos(timestamp);
  const std::int64_t days = FloorDiv(seconds, kSecondsPerDay);
  AppendDate(out, static_cast<std::int32_t>(days));
  AppendTimeOfDay(out, static_cast<unsigned>(seconds - days * kSecondsPerDay));
  if (nanos != 0) {
    AppendNanos(out, nanos);
    out.resize(out.find_last_not_of('0') + 1);
  }
}

void AppendYearMonthInterval(std::string& out, std::int32_t months) {
  fmt::format_to(std::back_inserter(out), "{}{}-{}", months < 0 ? "-" : "", std::abs(months / 12),
                 std::abs(months % 12));
}

void AppendDayTimeInterval(std::string& out, Int128 nanos) {
  const SplitTimestamp length = SplitNanos(nanos < 0 ? -nanos : nanos);
  fmt::format_to(std::back_inserter(out), "{}{}", nanos < 0 ? "-" : "",
                 length.seconds / kSecondsPerDay);
  AppendTimeOfDay(out, static_cast<unsigned>(length.seconds % kSecondsPerDay));
  AppendNanos(out, length.nanos);
}

}  // namespace skep
