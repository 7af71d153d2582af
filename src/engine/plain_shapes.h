// The shapes of plan for which two of DuckDB's optimizers are sound, and worth having.
#pragma once

#include "plan/plan.h"

namespace skep::plan {

// Whether each correlated subquery just looks rows up by outer columns, and may aggregate them.
bool HasOnlyPlainCorrelation(const Plan& plan);

// Whether each window without an order covers whole partitions of rows that can be read twice.
bool HasOnlyPlainTotals(const Plan& plan);

}  // namespace skep::plan
