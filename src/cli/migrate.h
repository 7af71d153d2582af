// The command `skep migrate`.
#pragma once

#include "cli/options.h"
#include "skep/skep.h"

namespace skep::cli {

// Prints a report on each table. Returns false if any was refused.
bool RunMigration(const Options& options, Session& session);

}  // namespace skep::cli
