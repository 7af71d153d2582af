// Settings that are no error, and yet will not do what was meant.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skep {

// For a setting that Settings::Set has taken: says if its name looks like a slip for one that Skep
// obeys, or if its value leaves it at its default.
std::optional<std::string> SettingWarning(std::string_view key, std::string_view value);

}  // namespace skep
