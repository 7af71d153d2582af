// Numbers for what the engine adds to a plan. They are negative, and so unlike the analyzer's. The
// queries of one statement share columns and sources, so no query has a count of its own.
#pragma once

#include <atomic>
#include <climits>

#include "plan/plan.h"

namespace skep::plan {

inline int FreshNumber() {
  static std::atomic<unsigned> count = 0;
  return INT_MIN + static_cast<int>(count++ % (INT_MAX / 2));
}

inline Column FreshColumn(Type type, std::string name = "") {
  return {ColumnId{FreshNumber()}, std::move(type), std::move(name)};
}

// The same rows, computed ahead as a query of their own.
inline PlanPtr ComputedAhead(const PlanPtr& plan) {
  return MakePlan(Reused{FreshNumber()}, {plan}, plan->output);
}

}  // namespace skep::plan
