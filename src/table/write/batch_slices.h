// Cuts a batch of wide rows, since writers copy a batch whole and look at their budgets only after.
#pragma once

#include <functional>

#include "skep/column.h"

namespace skep {

// Visits the rows in order, in batches of a few megabytes or of one row.
void ForEachSlice(const Batch& batch, const std::function<void(const Batch&)>& visit);

}  // namespace skep
