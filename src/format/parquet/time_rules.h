// Which calendar and time zone the dates and timestamps of a file are in.
#pragma once

#include <optional>
#include <string>

#include "format/parquet/footer.h"
#include "settings/settings.h"

namespace skep::parquet {

// Turns stored nanoseconds since 1970 into a TIMESTAMP.
class Clock {
 public:
  // With `legacy_zone_rules`, as in java.util.TimeZone, a zone has today's standard offset before
  // 1900 and not its local mean time.
  Clock(TimeZone zone, bool hybrid, bool legacy_zone_rules);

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

class TimeRules {
 public:
  // The arguments must outlive it. Iceberg's times are verbatim, whatever the file's writer meant.
  TimeRules(const thrift::FileMetaData& footer, const std::string& path, const Settings& settings,
            bool is_verbatim = false)
      : footer_(footer), path_(path), settings_(settings), is_verbatim_(is_verbatim) {}

  bool HasHybridDates() const;
  // With `keep_instant`, for TIMESTAMP WITH LOCAL TIME ZONE, an instant is not shifted.
  Clock Int96Clock(bool keep_instant) const;
  Clock Int64Clock(bool stores_instants, bool keep_instant) const;

 private:
  bool IsFromJava() const { return footer_.created_by.starts_with("parquet-mr"); }
  // Nullopt unless Spark wrote the file.
  std::optional<bool> IsSparkHybrid(std::string_view key, std::string_view first_proleptic) const;
  TimeZone Int96Zone() const;

  const thrift::FileMetaData& footer_;
  const std::string& path_;
  const Settings& settings_;
  const bool is_verbatim_;
};

}  // namespace skep::parquet
