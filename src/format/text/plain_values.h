// Quick readers for the usual spellings of values. Each returns false for any other spelling, right
// or wrong, and the parsers in types/ then decide. All may load 16 bytes past the end of `text`.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "skep/column.h"
#include "types/datetime.h"

namespace skep::text {

static_assert(std::endian::native == std::endian::little, "the first byte of a word is its lowest");

inline constexpr int kMaxPlainDigits = 18;

inline constexpr auto kPowersOfTen = [] {
  std::array<std::int64_t, kMaxPlainDigits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] * 10;
  }
  return powers;
}();

// Element n keeps the first n bytes of a word.
inline constexpr auto kFirstBytes = [] {
  std::array<std::uint64_t, 9> masks{};
  for (std::size_t i = 1; i < masks.size(); ++i) {
    masks[i] = (masks[i - 1] << 8) | 0xFF;
  }
  return masks;
}();

inline std::uint64_t LoadWord(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// The same as StringRef(text), without a branch on the size.
inline StringRef PointAt(std::string_view text) {
  const std::size_t size = text.size();
  const std::size_t in_prefix = std::min<std::size_t>(size, 4);
  const std::size_t after_prefix = std::min<std::size_t>(size - in_prefix, 8);
  const std::uint64_t prefix = LoadWord(text.data()) & kFirstBytes[in_prefix];
  const std::uint64_t rest = LoadWord(text.data() + 4) & kFirstBytes[after_prefix];
  const auto pointer = reinterpret_cast<std::uint64_t>(text.data());
  const std::uint64_t pointed = size > StringRef::kInlineSize ? ~std::uint64_t{0} : 0;
  return std::bit_cast<StringRef>(
      std::array<std::uint64_t, 2>{size | (prefix << 32), (pointer & pointed) | (rest & ~pointed)});
}

struct DigitRun {
  std::int64_t value = 0;
  int count = 0;
};

// The digits that `text` starts with, at most `limit` and at most eight, all at once.
inline DigitRun ReadEightDigits(const char* text, int limit) {
  std::uint64_t word = LoadWord(text) ^ 0x3030303030303030;
  // The top bit of each byte that is over 9. A carry can only spoil bytes after such a one.
  const std::uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
  const int count = std::min(std::countr_zero(others) / 8, limit);
  const int half_shift = 32 - 4 * count;
  word = word << half_shift << half_shift;
  word = ((word * 10) + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = ((word * 100) + (word >> 16)) & 0x0000FFFF0000FFFF;
  word = ((word * 10000) + (word >> 32)) & 0xFFFFFFFF;
  return {static_cast<std::int64_t>(word), count};
}

// The same for up to sixteen.
[[gnu::always_inline]] inline DigitRun ReadDigits(const char* text, int limit) {
  const DigitRun high = ReadEightDigits(text, limit);
  if (high.count < 8) {
    return high;
  }
  const DigitRun low = ReadEightDigits(text + 8, limit - 8);
  return {high.value * kPowersOfTen[low.count] + low.value, 8 + low.count};
}

// [-]digits[.digits]
struct PlainNumber {
  bool negative = false;
  DigitRun whole;
  DigitRun fraction;

  [[gnu::always_inline]] bool Read(std::string_view text) {
    negative = *text.data() == '-' && !text.empty();
    const char* digits = text.data() + (negative ? 1 : 0);
    int left = static_cast<int>(text.size()) - (negative ? 1 : 0);
    whole = ReadDigits(digits, left);
    left -= whole.count;
    if (left > 1 && digits[whole.count] == '.') {
      fraction = ReadDigits(digits + whole.count + 1, left - 1);
      left -= fraction.count + 1;
    }
    return left == 0 && whole.count > 0;
  }

  // All the digits as one number. There must be at most kMaxPlainDigits.
  std::int64_t Unscaled() const {
    return whole.value * kPowersOfTen[fraction.count] + fraction.value;
  }
};

template <class T>
[[gnu::always_inline]] inline bool ReadPlainInteger(std::string_view text, T& value) {
  PlainNumber number;
  if (!number.Read(text) || number.fraction.value != 0 ||
      number.whole.value > std::numeric_limits<T>::max()) {
    return false;
  }
  value = static_cast<T>(number.negative ? -number.whole.value : number.whole.value);
  return true;
}

// With so few digits both operands of the division are exact, so it rounds as parsing must.
template <class T>
[[gnu::always_inline]] inline bool ReadPlainReal(std::string_view text, T& value) {
  PlainNumber number;
  if (!number.Read(text) ||
      number.whole.count + number.fraction.count > std::numeric_limits<T>::digits10) {
    return false;
  }
  value = static_cast<T>(number.Unscaled()) / static_cast<T>(kPowersOfTen[number.fraction.count]);
  value = number.negative ? -value : value;
  return true;
}

template <class T>
[[gnu::always_inline]] inline bool ReadPlainDecimal(std::string_view text, int precision, int scale,
                                                    T& value) {
  PlainNumber number;
  if (!number.Read(text) || number.fraction.count > scale || scale > kMaxPlainDigits ||
      number.whole.count > precision - scale ||
      number.whole.count + number.fraction.count > kMaxPlainDigits) {
    return false;
  }
  value = T{number.Unscaled()} * kPowersOfTen[scale - number.fraction.count];
  value = number.negative ? -value : value;
  return true;
}

// Over 99 unless both bytes are digits.
inline unsigned ReadTwoDigits(const char* text) {
  const unsigned tens = static_cast<unsigned char>(text[0] - '0');
  const unsigned units = static_cast<unsigned char>(text[1] - '0');
  return tens * 10 + units + (units > 9 ? 100 : 0);
}

// yyyy-mm-dd, other than a leap day.
inline bool ReadPlainDate(std::string_view text, std::int32_t& days) {
  static constexpr std::array<unsigned, 12> kDaysInMonth = {31, 28, 31, 30, 31, 30,
                                                            31, 31, 30, 31, 30, 31};
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') {
    return false;
  }
  const DigitRun year = ReadEightDigits(text.data(), 4);
  const unsigned month = ReadTwoDigits(&text[5]);
  const unsigned day = ReadTwoDigits(&text[8]);
  if (year.count != 4 || year.value == 0 || month - 1 >= 12 || day - 1 >= kDaysInMonth[month - 1]) {
    return false;
  }
  days =
      DaysFromCivil({static_cast<int>(year.value), static_cast<int>(month), static_cast<int>(day)});
  return true;
}

// yyyy-mm-dd hh:mm:ss[.fffffffff]
inline bool ReadPlainTimestamp(std::string_view text, Int128& timestamp) {
  std::int32_t days = 0;
  if (text.size() < 19 || text.size() > 29 || text[10] != ' ' || text[13] != ':' ||
      text[16] != ':' || !ReadPlainDate(text.substr(0, 10), days)) {
    return false;
  }
  const std::int64_t hour = ReadTwoDigits(&text[11]);
  const std::int64_t minute = ReadTwoDigits(&text[14]);
  const std::int64_t second = ReadTwoDigits(&text[17]);
  DigitRun fraction;
  if (text.size() > 19) {
    const int count = static_cast<int>(text.size()) - 20;
    fraction = ReadDigits(text.data() + 20, count);
    if (text[19] != '.' || count == 0 || fraction.count != count) {
      return false;
    }
  }
  const std::int64_t seconds = days * kSecondsPerDay + hour * 3600 + minute * 60 + second;
  timestamp = Int128{seconds} * kNanosPerSecond + fraction.value * kPowersOfTen[9 - fraction.count];
  return hour < 24 && minute < 60 && second < 60;
}

}  // namespace skep::text
