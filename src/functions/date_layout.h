// The commonest date patterns, such as "yyyy-MM-dd HH:mm:ss", put each field at a fixed place.
// Their text can be read and written without going through the pattern.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "functions/text_buffer.h"

namespace skep {

class DateLayout {
 public:
  // Each adds the next part of the pattern, or returns false if a layout cannot have it.
  bool AddLiteral(std::string_view text);
  bool AddField(char letter, int count);

  // False, with nothing written, unless the year is from 1 to 9999. Both count seconds since 1970
  // on a wall clock.
  bool Append(TextBuffer& out, std::int64_t wall_clock) const;
  // False if the text is not plainly in the layout. The pattern's lenient rules may still read it.
  bool Read(std::string_view text, std::int64_t& wall_clock) const;

 private:
  enum Field { kYear, kMonth, kDay, kHour, kMinute, kSecond, kFieldCount };
  static constexpr std::size_t kLongest = 32;
  static constexpr std::uint8_t kNowhere = kLongest;

  bool Add(std::string_view form, std::uint8_t most);

  std::size_t size_ = 0;
  std::array<char, kLongest> form_{};          // With 0 for each digit.
  std::array<std::uint8_t, kLongest> most_{};  // How far above the form's each byte may be.
  std::array<std::uint8_t, kFieldCount> places_ = {kNowhere, kNowhere, kNowhere,
                                                   kNowhere, kNowhere, kNowhere};
  bool names_month_ = false;
};

}  // namespace skep
