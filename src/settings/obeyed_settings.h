// The settings that Skep obeys: their names, the values that they take, and their defaults.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace skep {

enum class SettingKind {
  kFlag,
  kInteger,
  kCount,  // Not negative.
  kFraction,
  kAmount,  // Not negative, and perhaps not whole.
  kSize,
  kTimeout,    // Longer than no time.
  kTimeLimit,  // No time, or less, is no limit.
  kZone,
  kChoice,
  kChoiceOrDefault,  // Hive takes any other word for the default.
  kWord,
  kFileExtension,
  kName,  // Text that is not empty.
  kText,  // This and kName keep the blanks around them.
};

struct ObeyedSetting {
  std::string_view key;
  SettingKind kind;
  // Nullopt if to leave it unset means something that no value does.
  std::optional<std::string_view> default_value = std::nullopt;
  std::string_view choices = {};  // In lower case, and separated by '|'.
};

struct SecondSettingName {
  std::string_view name;
  std::string_view main_name;
};

std::span<const ObeyedSetting> ObeyedSettings();
std::span<const SecondSettingName> SecondSettingNames();

// The name under which a setting is kept, whether or not Skep obeys it. May point into `key`.
std::string_view MainSettingName(std::string_view key);
// By any of its names. Null if Skep does not obey it.
const ObeyedSetting* FindObeyedSetting(std::string_view key);

// Spark hands a setting to Hadoop and Hive under the prefix "spark.hadoop.".
std::string_view WithoutSparkPrefix(std::string_view key);

}  // namespace skep
