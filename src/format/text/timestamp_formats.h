// The property timestamp.formats: patterns such as "yyyy-MM-dd'T'HH:mm:ss.SSSZ", and "millis".
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "functions/date_pattern.h"
#include "skep/type.h"

namespace skep::text {

// Hive reads these with Joda, and the patterns of functions with SimpleDateFormat. Unlike those,
// they must match the whole text, and no field rolls over.
class TimestampFormats {
 public:
  TimestampFormats() = default;
  // `list` has commas between its patterns. Throws kUnsupported for a letter that Skep lacks.
  explicit TimestampFormats(std::string_view list);

  bool empty() const { return patterns_.empty(); }
  // By the first pattern that fits. Text with an offset gives the time in UTC.
  std::optional<Int128> Parse(std::string_view text) const;

 private:
  using Pattern = std::vector<DatePattern::Part>;

  static Pattern Compile(std::string_view text);
  static std::optional<Int128> Match(const Pattern& pattern, std::string_view text);

  std::vector<Pattern> patterns_;  // An empty one stands for "millis".
};

}  // namespace skep::text
