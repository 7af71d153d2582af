// Runs a condition's independent subqueries first, so that their values can prune scans.
#pragma once

#include <functional>
#include <optional>

#include "plan/plan.h"

namespace skep::plan {

// Nullopt leaves the subquery in the plan.
using SubqueryRunner = std::function<std::optional<Value>(const Subquery&)>;

// Replaces each subquery in a filter that stands for one value, and uses no outer column, by that
// value. It leaves alone the inputs of scripts and of reused rows, which are queries of their own.
PlanPtr SettleScalarSubqueries(const PlanPtr& plan, const SubqueryRunner& run);

}  // namespace skep::plan
