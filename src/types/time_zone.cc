#include "types/time_zone.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include <absl/time/clock.h>
#include <absl/time/time.h>

#include "base/strings.h"
#include "types/datetime.h"

namespace skep {
namespace {

// The abbreviations that Java takes for a region.
constexpr std::pair<std::string_view, std::string_view> kShortIds[] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
};

// Seconds east of UTC for "GMT", "Z", "EST", "UTC+8", "-05:30" or "+0530".
std::optional<int> ParseFixedOffset(std::string_view name) {
  if (name == "Z" || name == "Etc/UTC" || name == "Etc/GMT" || name == "UTC" || name == "GMT") {
    return 0;
  }
  // The zone files take these for regions, with a history.
  if (name == "EST" || name == "MST" || name == "HST") {
    return (name == "EST" ? -5 : name == "MST" ? -7 : -10) * 3600;
  }
  if (name.starts_with("GMT") || name.starts_with("UTC")) {
    name.remove_prefix(3);
  }
  if (!name.starts_with('+') && !name.starts_with('-')) {
    return std::nullopt;
  }
  std::string digits(name.substr(1));
  if (digits.size() == std::size("00:00:00") - 1 && digits.ends_with(":00")) {
    digits.resize(digits.size() - 3);
  }
  if (digits.size() >= 4 && digits[digits.size() - 3] == ':') {
    digits.erase(digits.size() - 3, 1);
  }
  if (digits.empty() || digits.size() > 4 ||
      digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  const int clock = std::stoi(digits) * (digits.size() <= 2 ? 100 : 1);
  if (clock / 100 > 23 || clock % 100 > 59) {
    return std::nullopt;
  }
  return (name[0] == '-' ? -1 : 1) * (clock / 100 * 3600 + clock % 100 * 60);
}

// Abseil would open any path that it is given.
bool IsRegionName(std::string_view name) {
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && std::ranges::all_of(name, [](char c) {
    return IsWordCharacter(c) || c == '/' || c == '+' || c == '-';
  });
}

bool HasZoneFiles(const std::filesystem::path& directory) {
  std::error_code ignored;
  return directory.is_absolute() && std::filesystem::exists(directory / "GMT", ignored);
}

// TZDIR if it names usable zone files, and otherwise those that come with Skep.
std::string FindZoneDirectory() {
  std::error_code ignored;
  const char* chosen = std::getenv("TZDIR");
  const auto program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&HasZoneFiles), &library);
  const auto packaged = [](const std::filesystem::path& file) {
    return file.parent_path().parent_path() / "share/zoneinfo";
  };
  const std::filesystem::path candidates[] = {
      std::filesystem::absolute(chosen != nullptr ? chosen : "", ignored),
      packaged(library.dli_fname[0] == '/' ? library.dli_fname : program), packaged(program),
      SKEP_ZONEINFO_DIR};
  const auto* found = std::ranges::find_if(candidates, HasZoneFiles);
  return found != std::end(candidates) ? found->string() : "/usr/share/zoneinfo";
}

const std::string& ZoneDirectory() {
  static const std::string kDirectory = FindZoneDirectory();
  return kDirectory;
}

}  // namespace

struct TimeZone::Rules {
  std::string name;
  std::optional<absl::TimeZone> region;
  int fixed_offset = 0;  // Without a region.
};

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  Rules rules{.name = std::string(name)};
  if (const std::optional<int> offset = ParseFixedOffset(name)) {
    rules.fixed_offset = *offset;
  } else {
    for (const auto& [id, region] : kShortIds) {
      name = name == id ? region : name;
    }
    if (!IsRegionName(name) ||
        !absl::LoadTimeZone(ZoneDirectory() + "/" + std::string(name), &rules.region.emplace())) {
      return std::nullopt;
    }
  }
  TimeZone zone;
  zone.rules_ = std::make_shared<const Rules>(std::move(rules));
  return zone;
}

namespace {

// The name of the zone that a file is a link to, or else the file's path.
std::string NameOfZoneFile(std::string path) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::read_symlink(path, error);
  path = error ? path : target.string();
  constexpr std::string_view kFolder = "zoneinfo/";
  if (const std::size_t at = path.rfind(kFolder); at != std::string::npos) {
    path.erase(0, at + kFolder.size());
  }
  return path;
}

}  // namespace

TimeZone TimeZone::Local() {
  static const std::string kMachineZone = NameOfZoneFile("/etc/localtime");
  std::string name = kMachineZone;
  if (const char* variable = std::getenv("TZ"); variable != nullptr) {
    name = variable[0] == ':' ? variable + 1 : variable;
    name = name.starts_with('/') ? NameOfZoneFile(name) : name;
  }
  if (!name.starts_with('/')) {
    return Find(name).value_or(TimeZone());
  }
  // Some containers have a copy of the zone file, which says nothing of its name.
  TimeZone zone;
  if (absl::TimeZone region; absl::LoadTimeZone(name, &region)) {
    zone.rules_ = std::make_shared<const Rules>(Rules{region.At(absl::Now()).zone_abbr, region});
  }
  return zone;
}

const std::string& TimeZone::name() const {
  static const std::string utc = "UTC";
  return rules_ ? rules_->name : utc;
}

bool TimeZone::IsUtc() const {
  return !rules_ || (!rules_->region && rules_->fixed_offset == 0);
}

std::int32_t TimeZone::OffsetAt(std::int64_t epoch_seconds) const {
  if (!rules_) {
    return 0;
  }
  return rules_->region ? rules_->region->At(absl::FromUnixSeconds(epoch_seconds)).offset
                        : rules_->fixed_offset;
}

std::string TimeZone::AbbreviationAt(std::int64_t epoch_seconds) const {
  if (!rules_ || !rules_->region) {
    return name() == "Etc/UTC" ? "UTC" : name();
  }
  return rules_->region->At(absl::FromUnixSeconds(epoch_seconds)).zone_abbr;
}

Int128 TimeZone::ToWallClock(Int128 instant) const {
  return IsUtc() ? instant : instant + OffsetAt(SplitNanos(instant).seconds) * kNanosPerSecond;
}

Int128 TimeZone::ToInstant(Int128 wall_clock) const {
  if (!rules_ || !rules_->region) {
    return wall_clock - OffsetAt(0) * kNanosPerSecond;
  }
  const auto [seconds, nanos] = SplitNanos(wall_clock);
  // The offset from before a transition is Java's choice for both gaps and overlaps.
  const absl::Time instant = rules_->region->At(absl::CivilSecond(1970) + seconds).pre;
  return Int128{absl::ToUnixSeconds(instant)} * kNanosPerSecond + nanos;
}

std::int32_t TimeZone::StandardOffset() const {
  const auto offset_in = [&](int month) {
    return OffsetAt(DaysFromCivil({2037, month, 1}) * kSecondsPerDay);
  };
  return std::min(offset_in(1), offset_in(7));
}

Int128 TimeZone::ToLegacyInstant(Int128 wall_clock) const {
  const auto day = static_cast<std::int32_t>(FloorDiv(wall_clock, kNanosPerDay));
  if (day < kFirstDayOf1900) {
    return wall_clock + Int128{ProlepticToHybrid(day) - day} * kNanosPerDay -
           Int128{StandardOffset()} * kNanosPerSecond;
  }
  const Int128 earlier = ToInstant(wall_clock);
  const Int128 later = wall_clock - Int128{OffsetAt((day + 2) * kSecondsPerDay)} * kNanosPerSecond;
  return ToWallClock(later) == wall_clock ? later : earlier;
}

}  // namespace skep

namespace orc {

// Apache's ORC library needs zone files even for GMT. It can be told of them only through TZDIR,
// which cannot be set safely in a host that has threads. It asks this function for them through the
// dynamic linker, which finds Skep's definition before the library's own.
std::string getTimezoneDirectory() {
  return skep::ZoneDirectory();
}

}  // namespace orc
