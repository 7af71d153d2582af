// The English names that Java gives to zones, such as "PDT" and "Pacific Daylight Time".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/time_zone.h"

namespace skep {

// What a name means: a zone's clock, or its standard time with so much added.
struct NamedZone {
  TimeZone zone;
  std::optional<int> saved_seconds;

  // Both in seconds since the epoch.
  std::int64_t ToInstant(std::int64_t wall_clock) const;
};

struct ZoneNames;

class ZoneNameReader {
 public:
  // A name that several zones share, such as "CST", means `home` if that goes by it `now`.
  ZoneNameReader(TimeZone home, std::int64_t now);

  // Removes a name, in any letter case, from the start of `text`.
  std::optional<NamedZone> Take(std::string_view& text);

 private:
  TimeZone home_;
  std::int64_t now_;
  std::optional<const ZoneNames*> home_names_;  // Found on first use; null if it has none.
  const ZoneNames* last_names_ = nullptr;
  TimeZone last_zone_;
};

// Such as "Pacific Daylight Time", or else "GMT+05:45".
std::string LongZoneName(const TimeZone& zone, std::int64_t instant);

}  // namespace skep
