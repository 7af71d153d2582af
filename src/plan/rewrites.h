// The steps between analysis and execution.
#pragma once

#include <array>
#include <span>

#include "plan/context.h"
#include "plan/plan.h"

namespace skep::plan {

// Keeps the Reused nodes that are random or costly, and have several readers. It narrows those to
// the rows and columns that some reader wants. The queries are those that share their reused rows.
void PlanReuse(std::span<Query* const> queries);

// Gives each scan the partitions that can matter, and makes the strict-mode checks that depend on
// where conditions apply.
PlanPtr PrunePartitions(const PlanPtr& plan, const Context& context);

// Drops every column and call that nothing in `wanted` depends on.
PlanPtr PruneColumns(const PlanPtr& plan, const ColumnSet& wanted);

// Tells each scan which fields of its structs are used.
PlanPtr PruneFields(const Query& query);

// Marks the joins that are to run bucket by bucket. It comes last.
PlanPtr ChooseBucketJoins(const PlanPtr& plan, const Context& context);

inline void OptimizeTogether(std::span<Query* const> queries, const Context& context) {
  PlanReuse(queries);
  for (Query* query : queries) {
    query->plan = PrunePartitions(query->plan, context);
    query->plan = PruneColumns(query->plan, IdsOf(query->columns));
    query->plan = PruneFields(*query);
    query->plan = ChooseBucketJoins(query->plan, context);
  }
}

inline Query Optimize(Query query, const Context& context) {
  OptimizeTogether(std::array{&query}, context);
  return query;
}

}  // namespace skep::plan
