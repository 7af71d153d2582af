// Which calendar and time zone the dates and timestamps of a file are in.
#pragma once

#include <optional>
#include <string>

#include "format/parquet/footer.h"
#include "format/stored_clock.h"
#include "settings/settings.h"

namespace skep::parquet {

using Clock = StoredClock;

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
