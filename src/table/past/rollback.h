// Returning a table to an earlier version. Its old files go back to where they were, so every
// engine reads it as it did then.
#pragma once

#include "table/commit/publication.h"
#include "table/past/past_table.h"

namespace skep {

// The table must be locked exclusively, and `past` must outlive the commit.
void PlanRollback(TableContext& context, Publication& publication, const PastTable& past);

}  // namespace skep
