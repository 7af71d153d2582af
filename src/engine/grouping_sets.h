// Computes each grouping set from a finer one's groups, where DuckDB would use the input for each.
#pragma once

#include "plan/plan.h"

namespace skep::plan {

// Null unless the plan is an aggregate with several sets, whose results can be combined.
PlanPtr CascadeGroupingSets(const Plan& plan);

}  // namespace skep::plan
