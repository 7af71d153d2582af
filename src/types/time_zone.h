// Converting between instants and wall clocks, with java.time's rules.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "skep/type.h"

namespace skep {

// In days since 1970. Java's old zone rules start there.
inline constexpr std::int32_t kFirstDayOf1900 = -25'567;

// Cheap to copy, and safe to share between threads.
class TimeZone {
 public:
  TimeZone() = default;  // UTC

  // Takes region names, Java's three-letter ids, and offsets such as "GMT+8" or "-05:30".
  static std::optional<TimeZone> Find(std::string_view name);
  // TZ, or else the machine's zone.
  static TimeZone Local();

  const std::string& name() const;
  bool IsUtc() const;

  // Seconds east of UTC at an instant.
  std::int32_t OffsetAt(std::int64_t epoch_seconds) const;
  // Today's, without summer time.
  std::int32_t StandardOffset() const;
  // Such as "PDT".
  std::string AbbreviationAt(std::int64_t epoch_seconds) const;

  // Both in nanoseconds. A time that the clock skips moves on by the length of the gap, and one
  // that it shows twice is the earlier.
  Int128 ToWallClock(Int128 instant) const;
  Int128 ToInstant(Int128 wall_clock) const;
  // As java.sql.Timestamp has it: old dates are Julian, the offset is the standard one before 1900,
  // and a time that the clock shows twice is the later.
  Int128 ToLegacyInstant(Int128 wall_clock) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace skep
