// Pruning for a table with partition projection.
#pragma once

#include <vector>

#include "plan/implied_conditions.h"
#include "plan/plan.h"

namespace skep::plan {

// Gives the scan the partitions that meet the conditions, which use only `columns`, its partition
// columns. Throws if they are too many, or if an injected column has no values.
void ProjectPartitions(Scan& scan, const std::vector<Column>& columns, const Conditions& conditions,
                       Int128 now);

}  // namespace skep::plan
