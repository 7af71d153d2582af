// Running under the name `hive`, through a link, in the place of Hive's own launcher.
#pragma once

#include <string_view>

#include "cli/options.h"

namespace skep::cli {

bool IsCalledHive(std::string_view program);

// As ParseOptions, with the launcher's further flags, and with ~/.hiverc unless -i is given.
Options ParseHiveOptions(const std::vector<std::string>& arguments);

}  // namespace skep::cli
