// Hive's timestamp in Parquet, and the metadata keys that say how to read times.
#pragma once

#include <cstdint>
#include <string_view>

#include "types/datetime.h"

namespace skep::parquet {

struct [[gnu::packed, gnu::aligned(4)]] Int96 {
  std::int64_t nanos_of_day;
  std::int32_t julian_day;
};
static_assert(sizeof(Int96) == 12);

inline constexpr std::int64_t kJulianDayOf1970 = 2'440'588;
// In days since 1970. Java's old zone rules start there.
inline constexpr std::int32_t kFirstDayOf1900 = -25'567;

inline constexpr std::string_view kWriterZoneKey = "writer.time.zone";
inline constexpr std::string_view kLegacyZoneRulesKey = "writer.zone.conversion.legacy";
inline constexpr std::string_view kProlepticDatesKey = "writer.date.proleptic";
inline constexpr std::string_view kSparkVersionKey = "org.apache.spark.version";
inline constexpr std::string_view kSparkZoneKey = "org.apache.spark.timeZone";
inline constexpr std::string_view kSparkHybridDatesKey = "org.apache.spark.legacyDateTime";
inline constexpr std::string_view kSparkHybridInt96Key = "org.apache.spark.legacyINT96";

}  // namespace skep::parquet
