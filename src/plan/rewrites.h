// The steps between analysis and execution.
#pragma once

#include "plan/context.h"
#include "plan/plan.h"

namespace skep::plan {

// Drops each Reused node that is the only one of its source.
PlanPtr InlineSingleUses(const PlanPtr& plan);

// Gives each scan the partitions that can matter, and makes the strict-mode checks that depend on
// where conditions apply.
PlanPtr PrunePartitions(const PlanPtr& plan, const Context& context);

// Drops every column and call that nothing in `wanted` depends on.
PlanPtr PruneColumns(const PlanPtr& plan, const ColumnSet& wanted);

// Marks the joins that are to run bucket by bucket. It comes last.
PlanPtr ChooseBucketJoins(const PlanPtr& plan, const Context& context);

inline Query Optimize(Query query, const Context& context) {
  query.plan = PrunePartitions(InlineSingleUses(query.plan), context);
  query.plan = PruneColumns(query.plan, IdsOf(query.columns));
  query.plan = ChooseBucketJoins(query.plan, context);
  return query;
}

}  // namespace skep::plan
