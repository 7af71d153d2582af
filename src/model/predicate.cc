#include "model/predicate.h"

#include <algorithm>

namespace skep {

using Op = Predicate::Op;

Predicate Restrict(const Predicate& predicate, const std::function<bool(std::size_t)>& keep) {
  if (predicate.op != Op::kAnd && predicate.op != Op::kOr) {
    return keep(predicate.column) ? predicate : Predicate();
  }
  Predicate restricted{.op = predicate.op};
  for (const Predicate& child : predicate.children) {
    Predicate kept = Restrict(child, keep);
    if (kept.op != Op::kAnd || !kept.children.empty()) {
      restricted.children.push_back(std::move(kept));
    } else if (predicate.op == Op::kOr) {
      return {};
    }
  }
  return restricted;
}

bool MayHold(const Predicate& predicate, std::size_t first, const std::vector<Value>& values) {
  const auto may_hold = [&](const Predicate& child) { return MayHold(child, first, values); };
  if (predicate.op == Op::kAnd || predicate.op == Op::kOr) {
    return predicate.op == Op::kAnd ? std::ranges::all_of(predicate.children, may_hold)
                                    : std::ranges::any_of(predicate.children, may_hold);
  }
  if (predicate.column < first || predicate.column >= first + values.size()) {
    return true;
  }
  const Value& value = values[predicate.column - first];
  if (value.is_null()) {
    return predicate.op == Op::kIsNull;
  }
  switch (predicate.op) {
    case Op::kIn:
      return std::ranges::find(predicate.values, value) != predicate.values.end();
    case Op::kLess:
      return value.Compare(predicate.values[0]) < 0;
    case Op::kLessOrEqual:
      return value.Compare(predicate.values[0]) <= 0;
    case Op::kGreater:
      return value.Compare(predicate.values[0]) > 0;
    case Op::kGreaterOrEqual:
      return value.Compare(predicate.values[0]) >= 0;
    default:
      return predicate.op == Op::kIsNotNull;
  }
}

}  // namespace skep
