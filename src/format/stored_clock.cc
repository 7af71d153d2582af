#include "format/stored_clock.h"

#include <utility>

#include "types/datetime.h"

namespace skep {
namespace {

constexpr Int128 NanosOfDay(std::int64_t days) {
  return Int128{days} * kNanosPerDay;
}

constexpr Int128 kStartOfYear0 = NanosOfDay(-719'528);
constexpr Int128 kEndOfYear9999 = NanosOfDay(2'932'897);
constexpr Int128 kLargestShift = NanosOfDay(4);

Int128 ToProleptic(Int128 nanos) {
  if (nanos >= NanosOfDay(kFirstGregorianDay)) {
    return nanos;
  }
  const auto days = static_cast<std::int32_t>(FloorDiv(nanos, kNanosPerDay));
  return nanos + NanosOfDay(HybridToProleptic(days) - days);
}

}  // namespace

StoredClock::StoredClock(TimeZone zone, bool hybrid, bool legacy_zone_rules)
    : zone_(std::move(zone)), is_utc_(zone_.IsUtc()), hybrid_(hybrid) {
  if (legacy_zone_rules) {
    offset_before_1900_ = Int128{zone_.StandardOffset()} * kNanosPerSecond;
  }
}

std::optional<Int128> StoredClock::Read(Int128 stored) const {
  if (stored < kStartOfYear0 - kLargestShift || stored >= kEndOfYear9999 + kLargestShift) {
    return std::nullopt;
  }
  // Old writers changed zone in the hybrid calendar, new ones in the proleptic.
  const bool legacy = offset_before_1900_ && stored < NanosOfDay(kFirstDayOf1900);
  Int128 time = legacy ? stored + *offset_before_1900_ : stored;
  time = hybrid_ ? ToProleptic(time) : time;
  time = legacy || is_utc_ ? time : zone_.ToWallClock(time);
  return time >= kStartOfYear0 && time < kEndOfYear9999 ? std::optional(time) : std::nullopt;
}

bool StoredClock::IsVerbatimFrom(Int128 stored) const {
  return is_utc_ && (!hybrid_ || stored >= NanosOfDay(kFirstGregorianDay));
}

}  // namespace skep
