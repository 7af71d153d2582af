// Hadoop's umask, which is a setting and applies to local files and HDFS alike.
#pragma once

#include <optional>

#include "settings/settings.h"

namespace skep {

// Nullopt if the settings give none. Throws if they give one that is malformed.
std::optional<unsigned> ConfiguredUmask(const Settings& settings);

}  // namespace skep
