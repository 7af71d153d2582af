// Which calendar and time zone the dates and timestamps of a file are in.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/format.h"
#include "format/stored_clock.h"

namespace skep::avro {

inline constexpr std::string_view kProlepticKey = "writer.proleptic";

// Unlike in Parquet, Hive changes the calendar first when it writes, and so last when it reads.
class TimestampClock {
 public:
  TimestampClock(TimeZone zone, bool hybrid, bool legacy_zone_rules);

  // Whether Read would only pass the value on. It spares the usual one a call.
  bool IsVerbatim(Int128 stored) const {
    constexpr Int128 kElevenCenturies = Int128{1} << 65;
    return is_verbatim_ && stored > -kElevenCenturies && stored < kElevenCenturies;
  }

  // As StoredClock's.
  std::optional<Int128> Read(Int128 stored) const {
    const std::optional<Int128> time = zone_.Read(stored);
    return time && calendar_ ? calendar_->Read(*time) : time;
  }

 private:
  bool is_verbatim_;
  StoredClock zone_;
  std::optional<StoredClock> calendar_;
};

class TimeRules {
 public:
  // The arguments must outlive it.
  TimeRules(const Properties& metadata, const std::string& path, const FileSchema& schema)
      : metadata_(metadata), path_(path), schema_(schema) {}

  bool IsHybrid() const;
  // With `shifts`, the stored values are instants, to be shown on some zone's wall clock.
  TimestampClock Clock(bool shifts) const;

 private:
  TimeZone Zone() const;

  const Properties& metadata_;
  const std::string& path_;
  const FileSchema& schema_;
};

}  // namespace skep::avro
