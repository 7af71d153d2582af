#include "types/datetime.h"

#include <cstdlib>
#include <iterator>
#include <limits>

#include <fmt/format.h>

#include "base/byte_search.h"
#include "types/decimal.h"

namespace skep {
namespace {

constexpr int kFractionDigits = 9;

using namespace datetime_internal;

constexpr std::int64_t kJulianEpoch = 719'470;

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

// Eight bytes that should have a digit wherever `form` has 0, and elsewhere be as it is.
class DigitWord {
 public:
  DigitWord(const char* text, const char (&form)[9])
      : form_(LoadWord<std::uint64_t>(form)), digits_(LoadWord<std::uint64_t>(text) ^ form_) {}

  bool ok() const {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    // Of the forms' characters only 0 lacks bit 3.
    const std::uint64_t most = (~form_ >> 3 & kOnes) * 9;
    return ((digits_ | (digits_ + 0x7F * kOnes - most)) & 0x80 * kOnes) == 0;
  }

  int TwoDigitsAt(int place) const {
    return static_cast<int>((digits_ * 10 + (digits_ >> 8)) >> (8 * place) & 0xFF);
  }

 private:
  std::uint64_t form_;
  std::uint64_t digits_;
};

constexpr std::size_t kUsualDateSize = 10;
constexpr std::size_t kUsualTimestampSize = 19;

// Nearly every date is written as 2020-01-02, alone or before a time.
[[gnu::always_inline]] inline bool ReadUsualDate(std::string_view text, std::int32_t& days) {
  if (text.size() < kUsualDateSize ||
      (text.size() > kUsualDateSize && text[kUsualDateSize] != ' ' &&
       text[kUsualDateSize] != 'T')) {
    return false;
  }
  const DigitWord start(text.data(), "0000-00-");
  const DigitWord end(text.data() + 2, "00-00-00");
  const int month = end.TwoDigitsAt(3);
  if (!start.ok() || !end.ok() || month < 1 || month > 12) {
    return false;
  }
  days =
      DaysFromCivil({start.TwoDigitsAt(0) * 100 + end.TwoDigitsAt(0), month, end.TwoDigitsAt(6)});
  return true;
}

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
  if (std::int32_t days = 0; ReadUsualDate(text, days)) {
    return days;
  }
  Scanner scanner(text);
  const std::int32_t days = scanner.Date();
  if (scanner.Finished() || (scanner.ok() && (scanner.Accept(' ') || scanner.Accept('T')))) {
    return days;
  }
  return std::nullopt;
}

std::optional<Int128> ParseTimestamp(std::string_view text, bool allow_bare_date) {
  if (std::int32_t days = 0; text.size() == kUsualTimestampSize && ReadUsualDate(text, days)) {
    if (const DigitWord time(text.data() + kUsualDateSize + 1, "00:00:00"); time.ok()) {
      const int seconds =
          time.TwoDigitsAt(0) * 3600 + time.TwoDigitsAt(3) * 60 + time.TwoDigitsAt(6);
      return Int128{days * kSecondsPerDay + seconds} * kNanosPerSecond;
    }
  }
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
