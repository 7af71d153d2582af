// Hive's timestamp in Parquet, and the metadata keys that say how to read times.
#pragma once

#include <cstdint>
#include <string_view>

#include "format/stored_clock.h"
#include "types/datetime.h"

namespace skep::parquet {

struct [[gnu::packed, gnu::aligned(4)]] Int96 {
  std::int64_t nanos_of_day;
  std::int32_t julian_day;
};
static_assert(sizeof(Int96) == 12);

inline constexpr std::int64_t kJulianDayOf1970 = 2'440'588;

inline constexpr std::string_view kProlepticDatesKey = "writer.date.proleptic";
inline constexpr std::string_view kSparkZoneKey = "org.apache.spark.timeZone";
inline constexpr std::string_view kSparkHybridInt96Key = "org.apache.spark.legacyINT96";

}  // namespace skep::parquet
