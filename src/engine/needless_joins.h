// Drops the joins that only pick rows by key, where a scan below can do that exactly.
#pragma once

#include "engine/lineage.h"

namespace skep {

// After the keys have been transferred, and the joins ordered.
void DropNeedlessJoins(LogicalPlan& plan);

}  // namespace skep
