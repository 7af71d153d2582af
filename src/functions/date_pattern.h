// Patterns for dates and times, such as "yyyy-MM-dd HH:mm:ss", as Java's SimpleDateFormat has them
// in the United States locale. The calendar is proleptic Gregorian.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "functions/date_layout.h"
#include "functions/text_buffer.h"
#include "types/time_zone.h"

namespace skep {

inline constexpr std::string_view kHalvesOfDay[] = {"AM", "PM"};
inline constexpr std::string_view kEras[] = {"BC", "AD"};

class DatePattern {
 public:
  struct Part {
    char letter = 0;  // 0 for literal text.
    int count = 0;
    std::string text;
    bool is_number = false;
  };

  // Runs of one letter, and the text between them. Joda's patterns divide in the same way, and in
  // them an open quote runs to the end.
  static std::vector<Part> Split(std::string_view pattern);
  // Nullopt for an unknown letter, an unclosed quote, or more than three X.
  static std::optional<DatePattern> Compile(std::string_view pattern);

  const std::vector<Part>& parts() const { return parts_; }
  const std::optional<DateLayout>& layout() const { return layout_; }

  // `instant` is in nanoseconds since the epoch.
  void Append(TextBuffer& out, Int128 instant, const TimeZone& zone) const;

 private:
  void AppendEachPart(TextBuffer& out, Int128 instant, const TimeZone& zone) const;

  std::vector<Part> parts_;
  std::optional<DateLayout> layout_;
};

}  // namespace skep
