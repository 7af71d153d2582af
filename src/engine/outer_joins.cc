#include "engine/outer_joins.h"

#include <algorithm>

#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/operator/logical_comparison_join.hpp>

namespace skep {
namespace {

using duckdb::JoinType;
using Bindings = std::vector<duckdb::ColumnBinding>;

void AddIfColumn(const duckdb::Expression& value, Bindings& columns) {
  if (value.type == duckdb::ExpressionType::BOUND_COLUMN_REF) {
    columns.push_back(value.Cast<duckdb::BoundColumnRefExpression>().binding);
  }
}

// A row of `op` with NULL in one of the `required` columns has no effect on the query's result.
void Simplify(duckdb::LogicalOperator& op, Bindings required) {
  using enum duckdb::LogicalOperatorType;
  if (op.type == LOGICAL_PROJECTION) {
    for (const duckdb::ColumnBinding& column : std::exchange(required, {})) {
      if (column.table_index == op.GetTableIndex()[0]) {
        AddIfColumn(*op.expressions[column.column_index], required);
      }
    }
  } else if (op.type == LOGICAL_COMPARISON_JOIN || op.type == LOGICAL_ANY_JOIN) {
    JoinType& kind = op.Cast<duckdb::LogicalJoin>().join_type;
    const auto is_required = [&](std::size_t side) {
      const Bindings own = op.children[side]->GetColumnBindings();
      return std::ranges::find_first_of(own, required) != own.end();
    };
    if ((kind == JoinType::LEFT || kind == JoinType::OUTER) && is_required(1)) {
      kind = kind == JoinType::LEFT ? JoinType::INNER : JoinType::RIGHT;
    }
    if ((kind == JoinType::RIGHT || kind == JoinType::OUTER) && is_required(0)) {
      kind = kind == JoinType::RIGHT ? JoinType::INNER : JoinType::LEFT;
    }
    if (op.type == LOGICAL_COMPARISON_JOIN && (kind == JoinType::INNER || kind == JoinType::SEMI)) {
      for (const auto& condition : op.Cast<duckdb::LogicalComparisonJoin>().conditions) {
        if (condition.comparison == duckdb::ExpressionType::COMPARE_EQUAL) {
          AddIfColumn(*condition.left, required);
          AddIfColumn(*condition.right, required);
        }
      }
    }
  } else if (op.type != LOGICAL_FILTER && op.type != LOGICAL_CROSS_PRODUCT) {
    required.clear();
  }
  if (HasVolatileExpression(op)) {
    required.clear();
  }
  for (const LogicalPlan& child : op.children) {
    Simplify(*child, required);
  }
}

}  // namespace

void SimplifyOuterJoins(duckdb::LogicalOperator& plan) {
  Simplify(plan, {});
}

}  // namespace skep
