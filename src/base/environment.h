// Variables of the process's environment.
#pragma once

#include <cstdlib>
#include <string>

namespace skep {

// An empty variable counts as one that is not set.
inline std::string EnvironmentOr(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

}  // namespace skep
