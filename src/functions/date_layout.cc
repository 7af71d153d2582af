#include "functions/date_layout.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/strings.h"
#include "functions/calendar.h"
#include "functions/letters.h"

namespace skep {
namespace {

constexpr std::size_t kMonthNameSize = 3;

// A field could go on into it: with more digits, an exponent, or the rest of a month's name.
bool MayContinueField(char next, bool is_name) {
  return is_name ? IsAsciiLetter(next) : IsDigit(next) || next == 'E';
}

void WriteDigitPair(char* target, unsigned value) {
  target[0] = static_cast<char>('0' + value / 10);
  target[1] = static_cast<char>('0' + value % 10);
}

}  // namespace

bool DateLayout::Add(std::string_view form, std::uint8_t most) {
  if (size_ + form.size() > kLongest) {
    return false;
  }
  std::fill_n(most_.begin() + size_, form.size(), most);
  size_ += form.copy(form_.data() + size_, form.size());
  return true;
}

bool DateLayout::AddLiteral(std::string_view text) {
  const bool after_name = names_month_ && places_[kMonth] + kMonthNameSize == size_;
  return !MayContinueField(text[0], after_name) && Add(text, 0);
}

bool DateLayout::AddField(char letter, int count) {
  const std::size_t field = std::string_view("yMdHms").find(letter);
  if (field == std::string_view::npos || places_[field] != kNowhere) {
    return false;
  }
  places_[field] = static_cast<std::uint8_t>(size_);
  if (field == kMonth && count == kMonthNameSize) {
    names_month_ = true;
    return Add("Jan", UINT8_MAX);
  }
  return field == kYear ? count == 4 && Add("0000", 9) : count == 2 && Add("00", 9);
}

bool DateLayout::Append(TextBuffer& out, std::int64_t wall_clock) const {
  constexpr std::int64_t kFirstDay = -719'162;  // 0001-01-01
  constexpr std::uint64_t kDays = 3'652'059;    // To the end of 9999.
  const auto since_first = static_cast<std::uint64_t>(wall_clock - kFirstDay * kSecondsPerDay);
  if (since_first >= kDays * kSecondsPerDay) {
    return false;
  }
  const CivilDate date =
      CivilFromDays(static_cast<std::int32_t>(since_first / kSecondsPerDay + kFirstDay));
  const auto second = static_cast<unsigned>(since_first % kSecondsPerDay);
  // The fields that the layout lacks go to the spare bytes.
  const std::size_t start = out.size();
  char* const text = out.Extend(kLongest + 4);
  std::memcpy(text, form_.data(), kLongest);
  WriteDigitPair(text + places_[kYear], date.year / 100U);
  WriteDigitPair(text + places_[kYear] + 2, date.year % 100U);
  if (names_month_) {
    std::memcpy(text + places_[kMonth], kMonthNames[date.month - 1].data(), kMonthNameSize);
  } else {
    WriteDigitPair(text + places_[kMonth], date.month);
  }
  WriteDigitPair(text + places_[kDay], date.day);
  WriteDigitPair(text + places_[kHour], second / 3600);
  WriteDigitPair(text + places_[kMinute], second / 60 % 60);
  WriteDigitPair(text + places_[kSecond], second % 60);
  out.Shorten(start + size_);
  return true;
}

bool DateLayout::Read(std::string_view text, std::int64_t& wall_clock) const {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  if (size_ < kWord || text.size() < size_ ||
      (text.size() > size_ && (IsDigit(text[size_]) || IsAsciiLetter(text[size_])))) {
    return false;
  }
  using Bytes [[gnu::vector_size(kWord)]] = std::uint8_t;
  for (std::size_t next = 0; next < size_; next += kWord) {
    const auto word_of = [at = std::min(next, size_ - kWord)](const auto& bytes) {
      Bytes word;
      std::memcpy(&word, bytes.data() + at, kWord);
      return word;
    };
    if (std::bit_cast<std::uint64_t>(word_of(text) - word_of(form_) > word_of(most_)) != 0) {
      return false;
    }
  }
  const auto pair_at = [&](std::size_t place) {
    return text[place] * 10 + text[place + 1] - 11 * '0';
  };
  const auto pair_of = [&](Field field, int otherwise) {
    return places_[field] == kNowhere ? otherwise : pair_at(places_[field]);
  };
  int month = 0;
  if (names_month_) {
    std::string_view name(text.data() + places_[kMonth], kMonthNameSize);
    month = TakeCalendarName(name, kMonthNames).value_or(0);
  } else {
    month = pair_of(kMonth, 1);
  }
  if (month < 1 || month > 12) {
    return false;
  }
  const int year = places_[kYear] == kNowhere
                       ? 1970
                       : pair_at(places_[kYear]) * 100 + pair_at(places_[kYear] + 2);
  wall_clock = DaysFromCivil({year, month, pair_of(kDay, 1)}) * kSecondsPerDay +
               pair_of(kHour, 0) * 3600 + pair_of(kMinute, 0) * 60 + pair_of(kSecond, 0);
  return true;
}

}  // namespace skep
