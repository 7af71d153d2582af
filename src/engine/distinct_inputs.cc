#include "engine/distinct_inputs.h"

#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <duckdb/planner/operator/logical_set_operation.hpp>

namespace skep {
namespace {

using Expressions = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

Expressions ColumnsOf(duckdb::LogicalOperator& op) {
  op.ResolveOperatorTypes();
  Expressions columns;
  for (const duckdb::ColumnBinding& column : op.GetColumnBindings()) {
    columns.push_back(
        duckdb::make_uniq<duckdb::BoundColumnRefExpression>(op.types[columns.size()], column));
  }
  return columns;
}

void MakeDistinct(duckdb::Binder& binder, LogicalPlan& input, const Estimates& estimates) {
  constexpr double kLeastRepeats = 4;
  Expressions keys = ColumnsOf(*input);
  const double groups = estimates.GroupCount(keys, Estimates::RowsOf(*input));
  if (groups * kLeastRepeats > Estimates::RowsOf(*input)) {
    return;
  }
  auto aggregate = duckdb::make_uniq<duckdb::LogicalAggregate>(
      binder.GenerateTableIndex(), binder.GenerateTableIndex(), Expressions());
  duckdb::GroupingSet& all = aggregate->grouping_sets.emplace_back();
  while (all.size() < keys.size()) {
    all.insert(all.size());
  }
  aggregate->groups = std::move(keys);
  aggregate->AddChild(std::move(input));
  Estimates::SetRows(*aggregate, groups);
  // A set operation takes columns by position, which GroupByCodes changes in an aggregate.
  input = duckdb::make_uniq<duckdb::LogicalProjection>(binder.GenerateTableIndex(),
                                                       ColumnsOf(*aggregate));
  input->AddChild(std::move(aggregate));
  Estimates::SetRows(*input, groups);
}

}  // namespace

void MakeSetInputsDistinct(duckdb::Binder& binder, duckdb::LogicalOperator& plan,
                           const Estimates& estimates) {
  using enum duckdb::LogicalOperatorType;
  const bool ignores_repeats = (plan.type == LOGICAL_INTERSECT || plan.type == LOGICAL_EXCEPT) &&
                               !plan.Cast<duckdb::LogicalSetOperation>().setop_all;
  for (LogicalPlan& child : plan.children) {
    MakeSetInputsDistinct(binder, *child, estimates);
    if (ignores_repeats) {
      MakeDistinct(binder, child, estimates);
    }
  }
}

}  // namespace skep
