// Settings from the pairs that a caller or a command line gives.
#pragma once

#include <map>
#include <string>

#include "settings/settings.h"

namespace skep {

// Throws as Settings::Set does.
inline Settings SettingsOf(const std::map<std::string, std::string>& given) {
  Settings settings;
  for (const auto& [key, value] : given) {
    settings.Set(key, value);
  }
  return settings;
}

}  // namespace skep
