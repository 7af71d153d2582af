// For `rank <= k` on a window: drops the rows that k others already come before, ahead of its sort.
#pragma once

#include "engine/lineage.h"

namespace skep {

void DropLowRanksEarly(duckdb::LogicalOperator& plan);

}  // namespace skep
