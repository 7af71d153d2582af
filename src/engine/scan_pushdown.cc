#include "engine/scan_pushdown.h"

#include <algorithm>
#include <set>

#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/filter/constant_filter.hpp>
#include <duckdb/planner/operator/logical_top_n.hpp>

#include "engine/scan_run.h"

namespace skep {
namespace {

using duckdb::BoundColumnRefExpression;
using duckdb::ExpressionType;

// DuckDB would compare a value with each item in turn, unless it can make a join of the list.
bool HasLongList(const duckdb::Expression& expression) {
  constexpr std::size_t kLongestComparedList = 16;
  bool found = false;
  duckdb::ExpressionIterator::VisitExpression<duckdb::BoundOperatorExpression>(
      expression, [&](const duckdb::BoundOperatorExpression& call) {
        found =
            found || call.children.size() > kLongestComparedList ||
            std::ranges::any_of(call.children, [](const auto& one) { return HasLongList(*one); });
      });
  return found;
}

std::size_t ColumnOf(const duckdb::LogicalGet& get, duckdb::ColumnBinding binding) {
  return get.GetColumnIds()[binding.column_index].GetPrimaryIndex();
}

// For `column IN (constants)`.
std::optional<ScanConditions::Keys> KeysOfList(const duckdb::LogicalGet& get,
                                               const duckdb::Expression& condition) {
  if (condition.type != ExpressionType::COMPARE_IN) {
    return std::nullopt;
  }
  const auto& items = condition.Cast<duckdb::BoundOperatorExpression>().children;
  if (items[0]->type != ExpressionType::BOUND_COLUMN_REF || items[0]->return_type.IsNested()) {
    return std::nullopt;
  }
  std::vector<duckdb::Value> values;
  for (const auto& item : std::span(items).subspan(1)) {
    if (item->type != ExpressionType::VALUE_CONSTANT) {
      return std::nullopt;
    }
    values.push_back(item->Cast<duckdb::BoundConstantExpression>().value);
  }
  return {{ColumnOf(get, items[0]->Cast<BoundColumnRefExpression>().binding),
           std::make_shared<KeySet>(items[0]->return_type, values)}};
}

void TakeFilter(LogicalPlan& filter, ScanRun& run) {
  const auto& get = filter->children[0]->Cast<duckdb::LogicalGet>();
  for (auto& condition : std::exchange(filter->expressions, {})) {
    if (HasLongList(*condition)) {
      if (auto keys = KeysOfList(get, *condition)) {
        run.conditions.Add(run.job.plan, *std::move(keys));
      }
      filter->expressions.push_back(std::move(condition));
      continue;
    }
    duckdb::ExpressionIterator::VisitExpressionMutable<BoundColumnRefExpression>(
        condition, [&](BoundColumnRefExpression& column, auto& owner) {
          owner = duckdb::make_uniq<duckdb::BoundReferenceExpression>(
              column.return_type, ColumnOf(get, column.binding));
        });
    run.conditions.required.emplace_back(condition.release());
  }
  if (filter->expressions.empty()) {
    filter = std::move(filter->children[0]);
  }
}

void TakeConditions(LogicalPlan& op) {
  for (LogicalPlan& child : op->children) {
    TakeConditions(child);
  }
  if (ScanRun* run = ScanRun::Of(*op)) {
    auto& filters = op->Cast<duckdb::LogicalGet>().table_filters.filters;
    for (const auto& [column, filter] : std::exchange(filters, {})) {
      run->conditions.Add(run->job.plan, column, *filter);
    }
  } else if (op->type == duckdb::LogicalOperatorType::LOGICAL_FILTER && !op->HasProjectionMap() &&
             !HasVolatileExpression(*op)) {
    if (ScanRun* below = ScanRun::Of(*op->children[0])) {
      TakeFilter(op, *below);
    }
  }
}

}  // namespace

void MoveConditionsIntoScans(LogicalPlan& plan) {
  TakeConditions(plan);
  std::map<duckdb::idx_t, std::set<duckdb::idx_t>> mentioned;
  ForEachOperator(*plan, [&](duckdb::LogicalOperator& op) {
    ForEachBinding(op, [&](duckdb::ColumnBinding binding) {
      mentioned[binding.table_index].insert(binding.column_index);
    });
    if (ScanRun* run = ScanRun::Of(op)) {
      const auto& get = op.Cast<duckdb::LogicalGet>();
      run->used.clear();
      for (const duckdb::idx_t index : mentioned[get.table_index]) {
        run->used.push_back(ColumnOf(get, {get.table_index, index}));
      }
    }
  });
}

void PassTopBoundsToScans(duckdb::LogicalOperator& plan) {
  const Lineage lineage(plan);
  ForEachOperator(plan, [&](duckdb::LogicalOperator& op) {
    if (op.type != duckdb::LogicalOperatorType::LOGICAL_TOP_N) {
      return;
    }
    auto& top = op.Cast<duckdb::LogicalTopN>();
    const duckdb::BoundOrderByNode& key = top.orders[0];
    const duckdb::LogicalType& type = key.expression->return_type;
    for (const auto& [leaf, column] : lineage.TargetsOf(*top.children[0], *key.expression)) {
      ScanRun& run = *ScanRun::Of(*leaf);
      if (type.IsNested() || run.TypesOf({column})[0] != type) {
        continue;
      }
      if (!top.dynamic_filter) {
        // The sort replaces the constant, and nothing else of this filter is used.
        top.dynamic_filter = duckdb::make_shared_ptr<duckdb::DynamicFilterData>();
        top.dynamic_filter->filter = duckdb::make_uniq<duckdb::ConstantFilter>(
            ExpressionType::COMPARE_EQUAL, duckdb::Value::BOOLEAN(true));
      }
      run.conditions.top_bounds.push_back({column, top.dynamic_filter,
                                           key.type == duckdb::OrderType::ASCENDING,
                                           key.null_order == duckdb::OrderByNullType::NULLS_FIRST});
    }
  });
}

}  // namespace skep
