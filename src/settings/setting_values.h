// Reads the values of settings as Hive and Hadoop do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "settings/obeyed_settings.h"

namespace skep {

struct ValueComplaint {
  std::string wanted;  // For example "true or false".
  bool hive_accepts;   // Such a value leaves the setting at its default, and is no error.
};

// Without the blanks around it, unless they may mean something.
std::string_view TrimSettingValue(const ObeyedSetting& setting, std::string_view value);

// Of a trimmed value. Nullopt if it is fine.
std::optional<ValueComplaint> CheckSettingValue(const ObeyedSetting& setting,
                                                std::string_view value);

// Sizes are in bytes, and times in seconds. Nullopt if the text is no number of that kind.
std::optional<std::int64_t> ParseSettingNumber(SettingKind kind, std::string_view text);

// The items between commas, trimmed, and without the empty ones.
std::vector<std::string> ParseSettingList(std::string_view text);

}  // namespace skep
