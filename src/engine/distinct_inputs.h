// DuckDB runs INTERSECT and EXCEPT as joins of all their inputs' rows, however often those repeat.
#pragma once

#include <duckdb/planner/binder.hpp>

#include "engine/estimates.h"

namespace skep {

// Removes the repeats first, from the inputs that seem to have many.
void MakeSetInputsDistinct(duckdb::Binder& binder, duckdb::LogicalOperator& plan,
                           const Estimates& estimates);

}  // namespace skep
