// Timestamps as Java's writers store them in Parquet and Avro: as instants, in either calendar.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "skep/type.h"
#include "types/time_zone.h"

namespace skep {

// Keys of a file's metadata.
inline constexpr std::string_view kWriterZoneKey = "writer.time.zone";
inline constexpr std::string_view kLegacyZoneRulesKey = "writer.zone.conversion.legacy";
inline constexpr std::string_view kSparkVersionKey = "org.apache.spark.version";
inline constexpr std::string_view kSparkHybridDatesKey = "org.apache.spark.legacyDateTime";

// Turns stored nanoseconds since 1970 into a TIMESTAMP.
class StoredClock {
 public:
  // With `legacy_zone_rules`, as in java.util.TimeZone, a zone has today's standard offset before
  // 1900 and not its local mean time.
  StoredClock(TimeZone zone, bool hybrid, bool legacy_zone_rules);

  // Nullopt outside the years 0000 to 9999.
  std::optional<Int128> Read(Int128 stored) const;
  // Whether Read only passes on the values from `stored` up.
  bool IsVerbatimFrom(Int128 stored) const;

 private:
  TimeZone zone_;
  bool is_utc_;
  bool hybrid_;
  std::optional<Int128> offset_before_1900_;
};

}  // namespace skep
