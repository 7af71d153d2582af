#include "table/history/retention.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "skep/error.h"
#include "types/datetime.h"
#include "types/value_text.h"

namespace skep {
namespace {

constexpr const char* kIntervalSetting = "fs.trash.interval";
constexpr double kMillisPerMinute = 60'000;

std::int64_t AsRetention(double millis) {
  constexpr double kCentury = 100 * 365 * 1440 * kMillisPerMinute;
  return static_cast<std::int64_t>(std::min(millis, kCentury));
}

// A number and a unit, as in "7d" or "12 hours".
std::optional<std::int64_t> ParseRetention(std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"minutes", 1}, {"seconds", 1.0 / 60}, {"hours", 60}, {"days", 1440}, {"weeks", 7 * 1440}};
  text = Trim(text);
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = ParseDouble(text.substr(0, digits));
  const std::string unit = ToLower(Trim(text.substr(digits)));
  for (const auto& [name, minutes] : kUnits) {
    if (number && name.starts_with(unit) && (!unit.empty() || *number == 0)) {
      return AsRetention(*number * minutes * kMillisPerMinute);
    }
  }
  return std::nullopt;
}

std::optional<std::int64_t> OwnRetention(const Table& table) {
  return ParseRetention(FindProperty(table.properties, kRetentionProperty).value_or(""));
}

}  // namespace

bool PurgesAutomatically(const Table& table) {
  return std::ranges::any_of(kPurgeProperties,
                             [&](const char* key) { return IsTrue(table.properties, key); });
}

bool KeepsOnlyOnRequest(const Settings& settings, const Table& table, const std::string& path) {
  return IsObjectPath(path) && !settings.IsSet(kIntervalSetting) && !OwnRetention(table) &&
         !PurgesAutomatically(table);
}

std::int64_t RetentionOf(const Settings& settings, const Table& table, const std::string& path) {
  if (PurgesAutomatically(table) || KeepsOnlyOnRequest(settings, table, path)) {
    return 0;
  }
  return OwnRetention(table).value_or(
      AsRetention(ParseDouble(settings.Text(kIntervalSetting)).value_or(0) * kMillisPerMinute));
}

void CheckRetention(const Table& table) {
  if (const auto text = FindProperty(table.properties, kRetentionProperty);
      text && !OwnRetention(table)) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("'{}' must be a length of time, and not {}", kRetentionProperty,
                            QuoteString(*text)),
                "Write it as '7d', '12h' or '30m', or as '0' to keep nothing.");
  }
}

std::string TimeText(const Settings& settings, std::int64_t millis) {
  std::string text;
  AppendTimestamp(text, settings.Zone().ToWallClock(Int128{millis} * 1'000'000));
  return text;
}

}  // namespace skep
