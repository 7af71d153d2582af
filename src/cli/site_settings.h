// From a cluster's site files to the settings of one run.
#pragma once

#include "cli/options.h"

namespace skep::cli {

// Adds the settings of the files in `options.config_directories`, beneath those of the flags. What
// configures only Hive's own servers is left out. Throws for a setting that Skep cannot obey.
void ApplySiteFiles(Options& options, const std::vector<std::string>& more_directories);

// Which files were read, and the metastore that is used. Empty if there were none.
std::string DescribeSite(const Options& options);

}  // namespace skep::cli
