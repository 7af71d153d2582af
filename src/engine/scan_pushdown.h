// Moves conditions from DuckDB's logical plan into our scans.
#pragma once

#include "engine/lineage.h"

namespace skep {

// Gives each scan the conditions that DuckDB has moved down to it, and tells it which of its
// columns the rest of the plan uses.
void MoveConditionsIntoScans(LogicalPlan& plan);

// Lets the scans below a sort with a LIMIT drop the rows that can no longer be among its first.
void PassTopBoundsToScans(duckdb::LogicalOperator& plan);

}  // namespace skep
