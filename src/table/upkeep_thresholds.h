// The thresholds at which the initiator asks for a compaction.
#pragma once

#include <string>

#include "model/table.h"

namespace skep {

// A setting, unless the table overrides it with 'compactorthreshold.<setting>'.
double CompactionThreshold(const Settings& settings, const Table& table,
                           const std::string& setting);

}  // namespace skep
