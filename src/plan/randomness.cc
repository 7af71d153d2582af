#include "plan/randomness.h"

#include <algorithm>

namespace skep::plan {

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

}  // namespace skep::plan
