// Between the days and seconds in a file and Skep's dates and timestamps.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/warnings.h"
#include "types/datetime.h"
#include "types/time_zone.h"

namespace skep::orc_format {

// In seconds since 1970. Stored seconds count from here.
inline constexpr std::int64_t kYear2015 = 1'420'070'400;

// Writers round an instant's milliseconds toward 1970 to get its seconds, so before 1970 a value
// with this many nanoseconds is stored with the next second.
inline bool HasMillis(std::int64_t nanos) {
  return nanos > 999'999;
}

// Moves seconds since 1970 to the same time of day on the day that `rebase` gives.
template <class Rebase>
std::int64_t RebaseSeconds(std::int64_t seconds, Rebase rebase) {
  if (seconds >= kFirstGregorianDay * kSecondsPerDay) {
    return seconds;
  }
  const auto day = static_cast<std::int32_t>(FloorDiv(seconds, kSecondsPerDay));
  return seconds + (std::int64_t{rebase(day)} - day) * kSecondsPerDay;
}

// The zone and calendar that one stripe was written in.
class StripeClock {
 public:
  StripeClock() = default;
  StripeClock(TimeZone zone, bool hybrid, bool java_writer);

  std::int32_t Date(std::int64_t stored) const {
    const auto day = static_cast<std::int32_t>(stored);
    return hybrid_ && day < kFirstGregorianDay ? HybridToProleptic(day) : day;
  }

  // Both take what the library makes of the stored value when it is told that it is an instant.
  Int128 Instant(std::int64_t seconds, std::int64_t nanos) const {
    return Int128{hybrid_ ? RebaseSeconds(seconds, HybridToProleptic) : seconds} * kNanosPerSecond +
           nanos;
  }
  Int128 WallClock(std::int64_t seconds, std::int64_t nanos) const {
    return Instant(utc_ ? seconds : ShowInZone(seconds, nanos), nanos);
  }

 private:
  std::int64_t ShowInZone(std::int64_t seconds, std::int64_t nanos) const;

  TimeZone zone_;
  bool utc_ = true;
  bool hybrid_ = false;
  bool java_writer_ = false;
  std::int32_t offset_at_base_ = 0;
  std::int32_t standard_offset_ = 0;
};

// The calendar that a file is written in. Notes the values that it cannot keep. Safe to share
// between threads.
class WriterClock {
 public:
  explicit WriterClock(bool hybrid) : hybrid_(hybrid) {}

  std::int32_t Day(std::int32_t day) {
    return hybrid_ && day < kFirstGregorianDay ? HybridDay(day) : day;
  }

  std::int64_t Seconds(SplitTimestamp time) {
    if (time.seconds == -1 && HasMillis(time.nanos)) [[unlikely]] {
      met_last_second_ = true;
    }
    return hybrid_
               ? RebaseSeconds(time.seconds, [this](std::int32_t day) { return HybridDay(day); })
               : time.seconds;
  }

  void Report(const std::string& table, Warnings& warnings) const;

 private:
  std::int32_t HybridDay(std::int32_t day);

  bool hybrid_;
  std::atomic<bool> met_last_second_ = false;
  std::atomic<bool> met_skipped_day_ = false;
};

}  // namespace skep::orc_format
