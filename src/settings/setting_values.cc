#include "settings/setting_values.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/strings.h"
#include "types/time_zone.h"
#include "types/value_text.h"

namespace skep {
namespace {

// Hadoop also reads "0x10".
std::optional<std::int64_t> ParseHadoopInteger(std::string_view text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) {
    return ParseInt64(text);
  }
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), number, 16);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

struct Quantity {
  std::optional<std::int64_t> count;
  std::string unit;  // In lower case.
};

Quantity SplitQuantity(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("+-0123456789"), text.size());
  return {ParseInt64(text.substr(0, digits)), ToLower(Trim(text.substr(digits)))};
}

// Bytes, with an optional unit as Hadoop takes them: "512m", "2GB" and "2GiB" are all binary.
std::optional<std::int64_t> ParseSize(std::string_view text) {
  auto [count, unit] = SplitQuantity(text);
  int shift = 0;
  if (const std::size_t index = std::string_view("kmgtp").find(unit.c_str()[0]);
      index != std::string_view::npos) {
    shift = 10 * static_cast<int>(index + 1);
    unit.erase(0, unit.ends_with("ib") ? 2 : 1);
  }
  if (!count || !(unit.empty() || unit == "b") || *count < 0 ||
      *count > (std::numeric_limits<std::int64_t>::max() >> shift)) {
    return std::nullopt;
  }
  return *count << shift;
}

// Rounded up, and at most 68 years. Less than no time is none.
std::optional<std::int64_t> ParseSeconds(std::string_view text) {
  struct Unit {
    std::string_view symbol;
    std::string_view word;  // It may go on, as in "minutes".
    double seconds;
    double parts = 1;
  };
  // Hive takes the L of a Java literal for the usual unit.
  constexpr auto kUnits = std::to_array<Unit>({{"", "sec", 1},
                                               {"l", "sec", 1},
                                               {"s", "sec", 1},
                                               {"m", "min", 60},
                                               {"h", "hour", 3600},
                                               {"d", "day", 86'400},
                                               {"ms", "msec", 1, 1e3},
                                               {"us", "usec", 1, 1e6},
                                               {"ns", "nsec", 1, 1e9}});
  const Quantity time = SplitQuantity(text);
  for (const Unit& unit : kUnits) {
    if (time.count && (time.unit == unit.symbol || time.unit.starts_with(unit.word))) {
      const double seconds = static_cast<double>(*time.count) * unit.seconds / unit.parts;
      return static_cast<std::int64_t>(
          std::clamp<double>(std::ceil(seconds), 0, std::numeric_limits<std::int32_t>::max()));
    }
  }
  return std::nullopt;
}

// Readers give a meaning to "._COPYING_", "_copy_1" and "_flush_length" in a name.
bool IsFileExtension(std::string_view text) {
  constexpr std::size_t kLongest = 64;
  const std::string lower = ToLower(text);
  return text.size() <= kLongest && lower.find("_copy") == std::string::npos &&
         lower.find("_flush") == std::string::npos &&
         std::ranges::all_of(text, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
         });
}

}  // namespace

std::string_view TrimSettingValue(const ObeyedSetting& setting, std::string_view value) {
  const bool keeps_blanks =
      setting.kind == SettingKind::kText || setting.kind == SettingKind::kName;
  return keeps_blanks ? value : Trim(value);
}

std::optional<ValueComplaint> CheckSettingValue(const ObeyedSetting& setting,
                                                std::string_view value) {
  using enum SettingKind;
  const auto unless = [](bool fine, std::string wanted, bool hive_accepts = false) {
    return fine ? std::nullopt : std::optional(ValueComplaint{std::move(wanted), hive_accepts});
  };
  const std::optional<std::int64_t> number = ParseSettingNumber(setting.kind, value);
  switch (setting.kind) {
    case kFlag:
      return unless(EqualsIgnoreCase(value, "true") || EqualsIgnoreCase(value, "false"),
                    "true or false", true);
    case kInteger:
      return unless(number.has_value(), "a whole number", value.empty());
    case kCount:
      return unless(number.value_or(-1) >= 0, "a whole number that is not negative", value.empty());
    case kFraction:
      return unless(ParseDouble(value).has_value(), "a number");
    case kAmount:
      return unless(ParseDouble(value).value_or(-1) >= 0, "a number that is not negative");
    case kSize:
      return unless(number.has_value(), "a size such as 512MB", ParseInt64(value).has_value());
    case kTimeout:
      return unless(number.value_or(0) > 0, "a time such as 300s", number.has_value());
    case kTimeLimit:
      return unless(number.has_value(), "a time such as 300s, or 0 for no limit");
    case kZone:
      return unless(value.empty() || EqualsIgnoreCase(value, "LOCAL") ||
                        TimeZone::Find(std::string(value)).has_value(),
                    "a time zone such as Europe/Paris, or LOCAL");
    case kChoice:
    case kChoiceOrDefault: {
      const std::vector<std::string> choices = Split(setting.choices, '|');
      return unless(std::ranges::count(choices, ToLower(value)) > 0,
                    "one of " + Join(choices, ", "), setting.kind == kChoiceOrDefault);
    }
    case kFileExtension:
      return unless(
          IsFileExtension(value),
          "up to 64 letters, digits, dots, hyphens and underscores, without _copy or _flush");
    case kName:
      return unless(!value.empty(), "a name", true);
    case kWord:
    case kText:
      break;
  }
  return std::nullopt;
}

std::optional<std::int64_t> ParseSettingNumber(SettingKind kind, std::string_view text) {
  if (kind == SettingKind::kTimeout || kind == SettingKind::kTimeLimit) {
    return ParseSeconds(text);
  }
  return kind == SettingKind::kSize ? ParseSize(text) : ParseHadoopInteger(text);
}

std::vector<std::string> ParseSettingList(std::string_view text) {
  std::vector<std::string> items;
  for (const std::string& part : Split(text, ',')) {
    if (const std::string_view item = Trim(part); !item.empty()) {
      items.emplace_back(item);
    }
  }
  return items;
}

}  // namespace skep
