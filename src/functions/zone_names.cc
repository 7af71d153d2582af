#include "functions/zone_names.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/zone_name_table.h"
#include "types/datetime.h"

namespace skep {
namespace {

// Daylight time is a stretch with a lower offset some months before it and some months after.
int StandardOffset(const TimeZone& zone, std::int64_t instant) {
  const int offset = zone.OffsetAt(instant);
  const auto nearest_lower = [&](int direction) {
    for (int months = 2; months <= 10; months += 2) {
      const int other = zone.OffsetAt(instant + direction * months * 30 * kSecondsPerDay);
      if (other < offset) {
        return other;
      }
    }
    return offset;
  };
  return std::max(nearest_lower(-1), nearest_lower(1));
}

TimeZone ZoneOf(const ZoneNames& names) {
  return TimeZone::Find(names.zone).value_or(TimeZone());
}

// The names of a zone that has this one's abbreviation and offset.
const ZoneNames* NamesOf(const TimeZone& zone, std::int64_t instant) {
  const std::string abbreviation = zone.AbbreviationAt(instant);
  const auto* found = std::ranges::find_if(kZoneNames, [&](const ZoneNames& names) {
    return names.zone == zone.name() ||
           ((names.standard == abbreviation || names.daylight == abbreviation) &&
            StandardOffset(ZoneOf(names), instant) == StandardOffset(zone, instant));
  });
  return found != std::end(kZoneNames) ? found : nullptr;
}

}  // namespace

std::int64_t NamedZone::ToInstant(std::int64_t wall_clock) const {
  // Before 1900, places kept their own mean time, which no name here means.
  constexpr std::int64_t kYear1900 = -2'208'988'800;
  if (wall_clock < kYear1900) {
    return wall_clock - StandardOffset(zone, 0) - saved_seconds.value_or(0);
  }
  const std::int64_t instant =
      SplitNanos(zone.ToInstant(Int128{wall_clock} * kNanosPerSecond)).seconds;
  return saved_seconds ? wall_clock - StandardOffset(zone, instant) - *saved_seconds : instant;
}

ZoneNameReader::ZoneNameReader(TimeZone home, std::int64_t now)
    : home_(std::move(home)), now_(now) {}

std::optional<NamedZone> ZoneNameReader::Take(std::string_view& text) {
  if (!home_names_) {
    home_names_ = NamesOf(home_, now_);
  }
  for (std::size_t row = 0; row <= std::size(kZoneNames); ++row) {
    const ZoneNames* names = row == 0 ? *home_names_ : &kZoneNames[row - 1];
    if (names == nullptr) {
      continue;
    }
    const std::string_view choices[] = {names->long_standard, names->standard, names->long_daylight,
                                        names->daylight};
    const auto* name = std::ranges::find_if(choices, [&](std::string_view choice) {
      return EqualsIgnoreCase(text.substr(0, choice.size()), choice);
    });
    if (name == std::end(choices)) {
      continue;
    }
    text.remove_prefix(name->size());
    if (row != 0 && names != last_names_) {
      last_zone_ = ZoneOf(*names);
      last_names_ = names;
    }
    const bool daylight = name - choices >= 2;
    // Java asks the zone's clock if the name does not tell, or the zone has given up daylight time.
    const bool by_clock = daylight ? names->saved_minutes == 0 : *name == name[2];
    return NamedZone{
        row == 0 ? home_ : last_zone_,
        by_clock ? std::nullopt : std::optional(daylight ? names->saved_minutes * 60 : 0)};
  }
  return std::nullopt;
}

std::string LongZoneName(const TimeZone& zone, std::int64_t instant) {
  const int offset = zone.OffsetAt(instant);
  if (const ZoneNames* names = NamesOf(zone, instant)) {
    return std::string(offset == StandardOffset(zone, instant) ? names->long_standard
                                                               : names->long_daylight);
  }
  return fmt::format("GMT{}{:02}:{:02}", offset < 0 ? '-' : '+', std::abs(offset) / 3600,
                     std::abs(offset) / 60 % 60);
}

}  // namespace skep
