#include "plan/outer_columns.h"

#include <algorithm>

namespace skep::plan {

bool Mentions(const Expr& expression, const ColumnSet& columns) {
  ColumnSet used;
  if (!columns.empty()) {
    CollectColumns(expression, used);
  }
  return std::ranges::any_of(used, [&](ColumnId id) { return columns.contains(id); });
}

bool Mentions(const Plan& plan, const ColumnSet& columns) {
  bool found = false;
  if (!columns.empty()) {
    ForEachNode(plan, [&](const Plan& node) {
      ForEachExpression(node,
                        [&](const ExprPtr& one) { found = found || Mentions(*one, columns); });
    });
  }
  return found;
}

ColumnSet VisibleToSubqueries(const Plan& plan, ColumnSet outer) {
  for (const PlanPtr& input : plan.inputs) {
    outer.merge(IdsOf(input->output));
  }
  return outer;
}

}  // namespace skep::plan
