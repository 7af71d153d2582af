#include "engine/scalar_subqueries.h"

#include "base/transformed.h"

namespace skep::plan {
namespace {

PlanPtr Settle(const PlanPtr& plan, const ColumnSet& outer, const SubqueryRunner& run) {
  if (plan->inputs.empty() || plan->As<Script>() != nullptr || plan->As<Reused>() != nullptr) {
    return plan;
  }
  Node node = plan->node;
  if (auto* filter = std::get_if<Filter>(&node); filter != nullptr && !filter->condition->movable) {
    const ColumnSet visible = VisibleToSubqueries(*plan, outer);
    filter->condition = Replace(filter->condition, [&](const ExprPtr& part) -> ExprPtr {
      const Subquery* subquery = part->subquery();
      if (subquery == nullptr || subquery->kind != Subquery::Kind::kScalar ||
          UsesAny(*subquery->plan, visible)) {
        return nullptr;
      }
      const std::optional<Value> value = run(*subquery);
      return value ? MakeConstant(*value, part->type) : nullptr;
    });
  }
  RewriteSubqueries(node, [&](const Subquery& subquery) {
    return Settle(subquery.plan, VisibleToSubqueries(*plan, outer), run);
  });
  return MakePlan(
      std::move(node),
      Transformed(plan->inputs, [&](const PlanPtr& input) { return Settle(input, outer, run); }),
      plan->output);
}

}  // namespace

PlanPtr SettleScalarSubqueries(const PlanPtr& plan, const SubqueryRunner& run) {
  return Settle(plan, {}, run);
}

}  // namespace skep::plan
