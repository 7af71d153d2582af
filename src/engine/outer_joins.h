// Turns outer joins into inner ones where a later join would drop their unmatched rows anyway.
#pragma once

#include "engine/lineage.h"

namespace skep {

// DuckDB does the same only for the conditions of filters.
void SimplifyOuterJoins(duckdb::LogicalOperator& plan);

}  // namespace skep
