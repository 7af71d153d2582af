// Hadoop's fs.defaultFS: where a path without a scheme lies.
#pragma once

#include <string>

#include "settings/settings.h"

namespace skep {

// Empty if it is the local file system.
std::string DefaultFileSystem(const Settings& settings);

// Leaves the path as it is, unless that file system is remote. A relative path then starts from
// /user/NAME there.
std::string OnDefaultFileSystem(const Settings& settings, const std::string& path);

}  // namespace skep
