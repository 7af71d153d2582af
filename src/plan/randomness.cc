#include "plan/randomness.h"

#include <algorithm>
#include <map>

#include "plan/rewrites.h"

namespace skep::plan {
namespace {

using UseCounts = std::map<int, int>;

void CountReuse(const Plan& plan, UseCounts& uses) {
  ForEachNode(plan, [&](const Plan& node) {
    if (const auto* reused = node.As<Reused>()) {
      ++uses[reused->source];
    }
    ForEachSubquery(node, [&](const Subquery& subquery) { CountReuse(*subquery.plan, uses); });
  });
}

PlanPtr InlineSingleUses(const PlanPtr& plan, const UseCounts& uses) {
  if (plan->inputs.empty()) {
    return plan;
  }
  std::vector<PlanPtr> inputs;
  inputs.reserve(plan->inputs.size());
  for (const PlanPtr& input : plan->inputs) {
    inputs.push_back(InlineSingleUses(input, uses));
  }
  if (const auto* reused = plan->As<Reused>(); reused != nullptr && uses.at(reused->source) == 1) {
    return inputs[0];
  }
  Node node = plan->node;
  RewriteSubqueries(
      node, [&](const Subquery& subquery) { return InlineSingleUses(subquery.plan, uses); });
  return MakePlan(std::move(node), std::move(inputs), plan->output);
}

}  // namespace

bool CallsRandomFunction(const Expr& expression) {
  return !expression.movable &&
         ((expression.function() != nullptr && !expression.function()->deterministic) ||
          std::ranges::any_of(expression.children,
                              [](const ExprPtr& child) { return CallsRandomFunction(*child); }));
}

bool IsRandom(const Expr& expression) {
  if (expression.movable) {
    return false;
  }
  const Subquery* subquery = expression.subquery();
  return (subquery != nullptr ? IsRandom(*subquery->plan)
                              : !expression.function()->deterministic) ||
         std::ranges::any_of(expression.children,
                             [](const ExprPtr& child) { return IsRandom(*child); });
}

bool IsRandom(const Plan& plan) {
  bool random = false;
  ForEachNode(plan, [&](const Plan& node) {
    ForEachExpression(node, [&](const ExprPtr& one) { random = random || IsRandom(*one); });
  });
  return random;
}

PlanPtr InlineSingleUses(const PlanPtr& plan) {
  UseCounts uses;
  CountReuse(*plan, uses);
  return uses.empty() ? plan : InlineSingleUses(plan, uses);
}

}  // namespace skep::plan
