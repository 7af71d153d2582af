// What a query's conditions imply about the rows that each part of its plan must produce.
//
// A condition is "needed" of a node if dropping the node's rows that fail it cannot change the
// query's result. No filter is moved here: DuckDB does that. This only finds what may be pruned.
#pragma once

#include <functional>
#include <vector>

#include "plan/plan.h"

namespace skep::plan {

using Conditions = std::vector<ExprPtr>;

// Given what is needed of a node's output, what is needed of each of its inputs.
std::vector<Conditions> NeededOfInputs(const Plan& plan, const Conditions& needed);

// Visits each node with no inputs, in subqueries too, with what is needed of it.
void ForEachLeaf(const Plan& plan, const Conditions& needed,
                 const std::function<void(const Plan&, const Conditions&)>& visit);

// The movable conditions over `columns` alone that `conditions` imply.
Conditions Weaken(const Conditions& conditions, const ColumnSet& columns);

}  // namespace skep::plan
