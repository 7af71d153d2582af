// Reads a time by a pattern, as leniently as Java's SimpleDateFormat does.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "functions/date_pattern.h"
#include "functions/zone_names.h"
#include "types/datetime.h"

namespace skep {

// Remembers the last zone that it read, so each thread needs its own copy.
class DateReader {
 public:
  // A time without a zone is in `zone`. A year of two digits falls in the century that began 80
  // years before `now`, in nanoseconds since the epoch.
  DateReader(TimeZone zone, Int128 now);

  // Seconds since the epoch. Fields out of range roll over, and text after the last is ignored.
  std::optional<std::int64_t> Read(const DatePattern& pattern, std::string_view text) {
    if (std::int64_t wall_clock = 0; pattern.layout() && pattern.layout()->Read(text, wall_clock)) {
      return SplitNanos(zone_.ToInstant(Int128{wall_clock} * kNanosPerSecond)).seconds;
    }
    return ReadEachPart(pattern, text);
  }

 private:
  std::optional<std::int64_t> ReadEachPart(const DatePattern& pattern, std::string_view text);

  TimeZone zone_;
  ZoneNameReader zone_names_;
  std::int64_t century_start_;  // In seconds since the epoch.
  int century_start_year_;
};

}  // namespace skep
