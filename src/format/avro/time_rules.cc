#include "format/avro/time_rules.h"

#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::avro {

TimestampClock::TimestampClock(TimeZone zone, bool hybrid, bool legacy_zone_rules)
    : is_verbatim_(zone.IsUtc() && !hybrid),
      zone_(std::move(zone), /*hybrid=*/false, legacy_zone_rules) {
  if (hybrid) {
    calendar_.emplace(TimeZone(), /*hybrid=*/true, /*legacy_zone_rules=*/false);
  }
}

bool TimeRules::IsHybrid() const {
  if (schema_.ids) {
    return false;
  }
  if (metadata_.contains(kProlepticKey)) {
    return !IsTrue(metadata_, kProlepticKey);
  }
  if (const auto version = FindProperty(metadata_, kSparkVersionKey)) {
    return *version < "3.0.0" || metadata_.contains(kSparkHybridDatesKey);  // As Spark compares.
  }
  // Nothing tells Hive 2's files from those of the writers that follow the specification.
  const auto proleptic = schema_.settings.Find("hive.avro.proleptic.gregorian.default");
  return proleptic && !EqualsIgnoreCase(*proleptic, "true");
}

TimeZone TimeRules::Zone() const {
  const std::optional<std::string> name = FindProperty(metadata_, kWriterZoneKey);
  if (!name) {
    const Settings& settings = schema_.settings;
    return settings.Flag("hive.avro.timestamp.skip.conversion") ? TimeZone() : settings.Zone();
  }
  std::optional<TimeZone> zone = TimeZone::Find(*name);
  if (!zone) {
    throw Error(ErrorCode::kUnsupported, fmt::format("{} was written in the unknown time zone {}",
                                                     path_, QuoteString(*name)));
  }
  return *std::move(zone);
}

TimestampClock TimeRules::Clock(bool shifts) const {
  const bool hybrid = IsHybrid();
  const bool legacy =
      metadata_.contains(kLegacyZoneRulesKey)
          ? IsTrue(metadata_, kLegacyZoneRulesKey)
          : hybrid && !metadata_.contains(kWriterZoneKey) &&
                schema_.settings.Flag("hive.avro.timestamp.legacy.conversion.enabled");
  return {shifts && !schema_.ids ? Zone() : TimeZone(), hybrid, legacy};
}

}  // namespace skep::avro
