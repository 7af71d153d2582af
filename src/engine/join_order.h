// Orders the joins of DuckDB's logical plan.
#pragma once

#include "engine/estimates.h"

namespace skep {

// Also gives every operator its estimate. Conditions must have been pushed down.
void OrderJoins(LogicalPlan& plan, Estimates& estimates);

}  // namespace skep
