#include "format/parquet/time_rules.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/parquet/int96.h"
#include "skep/error.h"
#include "types/datetime.h"

namespace skep::parquet {
namespace {

constexpr Int128 NanosOfDay(std::int64_t days) {
  return Int128{days} * kNanosPerDay;
}

constexpr Int128 kStartOfYear0 = NanosOfDay(-719'528);
constexpr Int128 kEndOfYear9999 = NanosOfDay(2'932'897);
constexpr Int128 kLargestShift = NanosOfDay(4);

Int128 StandardOffset(const TimeZone& zone) {
  const auto offset_in = [&](int month) {
    return zone.OffsetAt(DaysFromCivil({2037, month, 1}) * kSecondsPerDay);
  };
  return Int128{std::min(offset_in(1), offset_in(7))} * kNanosPerSecond;
}

Int128 ToProleptic(Int128 nanos) {
  if (nanos >= NanosOfDay(kFirstGregorianDay)) {
    return nanos;
  }
  const auto days = static_cast<std::int32_t>(FloorDiv(nanos, kNanosPerDay));
  return nanos + NanosOfDay(HybridToProleptic(days) - days);
}

}  // namespace

Clock::Clock(TimeZone zone, bool hybrid, bool legacy_zone_rules)
    : zone_(std::move(zone)), is_utc_(zone_.IsUtc()), hybrid_(hybrid) {
  if (legacy_zone_rules) {
    offset_before_1900_ = StandardOffset(zone_);
  }
}

std::optional<Int128> Clock::Read(Int128 stored) const {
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

bool Clock::IsVerbatimFrom(Int128 stored) const {
  return is_utc_ && (!hybrid_ || stored >= NanosOfDay(kFirstGregorianDay));
}

std::optional<bool> TimeRules::IsSparkHybrid(std::string_view key,
                                             std::string_view first_proleptic) const {
  const std::optional<std::string> version = FindMetadata(footer_, kSparkVersionKey);
  if (!version) {
    return std::nullopt;
  }
  return *version < first_proleptic || FindMetadata(footer_, key);  // As Spark compares them.
}

bool TimeRules::HasHybridDates() const {
  if (is_verbatim_) {
    return false;
  }
  if (const auto proleptic = FindMetadata(footer_, kProlepticDatesKey)) {
    return !EqualsIgnoreCase(*proleptic, "true");
  }
  if (const auto hybrid = IsSparkHybrid(kSparkHybridDatesKey, "3.0.0")) {
    return *hybrid;
  }
  if (const auto proleptic = settings_.Find("hive.parquet.date.proleptic.gregorian.default")) {
    return !EqualsIgnoreCase(*proleptic, "true");
  }
  // Only Java had the hybrid calendar, and Hive 3.1, the first to record its zone, had left it.
  return IsFromJava() && !FindMetadata(footer_, kWriterZoneKey);
}

TimeZone TimeRules::Int96Zone() const {
  if (!IsFromJava() && settings_.Flag("hive.parquet.timestamp.skip.conversion")) {
    return {};
  }
  const std::optional<std::string> name = FindMetadata(footer_, kWriterZoneKey);
  if (!name) {
    return settings_.Zone();
  }
  std::optional<TimeZone> zone = TimeZone::Find(*name);
  if (!zone) {
    throw Error(ErrorCode::kUnsupported, fmt::format("{} was written in the unknown time zone {}",
                                                     path_, QuoteString(*name)));
  }
  return *std::move(zone);
}

Clock TimeRules::Int96Clock(bool keep_instant) const {
  if (is_verbatim_) {
    return {TimeZone(), false, false};
  }
  const bool hybrid = IsSparkHybrid(kSparkHybridInt96Key, "3.1.0").value_or(true);
  const std::optional<std::string> legacy = FindMetadata(footer_, kLegacyZoneRulesKey);
  // Arrow has only the proleptic calendar. Skep once wrote with its library, and recorded a zone.
  const bool from_arrow =
      footer_.created_by.starts_with("parquet-cpp") && !FindMetadata(footer_, kWriterZoneKey);
  return {keep_instant ? TimeZone() : Int96Zone(), hybrid && !from_arrow,
          legacy ? EqualsIgnoreCase(*legacy, "true")
                 : hybrid && !FindMetadata(footer_, kWriterZoneKey) &&
                       settings_.Flag("hive.parquet.timestamp.legacy.conversion.enabled")};
}

Clock TimeRules::Int64Clock(bool stores_instants, bool keep_instant) const {
  if (is_verbatim_) {
    return {TimeZone(), false, false};
  }
  const bool hybrid = IsSparkHybrid(kSparkHybridDatesKey, "3.0.0").value_or(false);
  return {stores_instants && !keep_instant ? settings_.Zone() : TimeZone(), hybrid, hybrid};
}

}  // namespace skep::parquet
