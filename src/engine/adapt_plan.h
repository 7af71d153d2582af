// Restates a plan in the forms that DuckDB runs rightly.
#pragma once

#include "plan/plan.h"

namespace skep {

// A plan with the same rows, in which
// - a random value is a column before anything uses it, since DuckDB copies expressions and moves
//   filters as if all were deterministic;
// - a subquery uses outer columns only in filters, projections and inner joins;
// - no semi, anti or full join and no empty grouping set depends on an outer column.
// It leaves alone the inputs of scripts and of reused rows, which run as queries of their own.
plan::PlanPtr AdaptPlan(const plan::PlanPtr& plan);

// Whether each correlated subquery just looks rows up by outer columns, and perhaps aggregates
// them.
bool HasOnlyPlainCorrelation(const plan::Plan& plan);

}  // namespace skep
