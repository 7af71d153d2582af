#include "plan/bounds.h"

#include <algorithm>
#include <span>

namespace skep::plan {
namespace {

// Looks through the casts that change no value.
bool IsColumn(const Expr& expression, ColumnId id) {
  if (expression.Is(Form::kWiden) || expression.Is(Form::kIdentity)) {
    return IsColumn(*expression.children[0], id);
  }
  return expression.column() != nullptr && expression.column()->id == id;
}

using Allowed = std::optional<std::vector<Value>>;

Allowed ComparedValues(const Expr& comparison, ColumnId id) {
  std::vector<ExprPtr> operands = comparison.children;
  if (operands.size() == 2 && operands[0]->constant() != nullptr) {
    std::swap(operands[0], operands[1]);
  }
  if (!IsColumn(*operands[0], id)) {
    return std::nullopt;
  }
  std::vector<Value> values;
  for (const ExprPtr& operand : std::span(operands).subspan(1)) {
    if (operand->constant() == nullptr) {
      return std::nullopt;
    }
    if (!operand->constant()->is_null() || comparison.Is(Form::kNullSafeEqual)) {
      values.push_back(*operand->constant());
    }
  }
  return values;
}

}  // namespace

void Narrow(Bounds& bounds, const Expr& condition, ColumnId id) {
  if (condition.children.size() < 2 || condition.children[0]->column() == nullptr ||
      condition.children[0]->column()->id != id) {
    return;
  }
  std::vector<Value> values;
  for (std::size_t i = 1; i < condition.children.size(); ++i) {
    const Value* value = condition.children[i]->constant();
    if (value == nullptr || value->is_null()) {
      return;
    }
    values.push_back(*value);
  }
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const bool among = condition.Is(Form::kEqual) || condition.Is(Form::kIn);
  if (among || condition.Is(Form::kGreater) || condition.Is(Form::kGreaterOrEqual)) {
    bounds.lowest = std::max(bounds.lowest.value_or(*least), *least);
  }
  if (among || condition.Is(Form::kLess) || condition.Is(Form::kLessOrEqual)) {
    bounds.highest = std::min(bounds.highest.value_or(*most), *most);
  }
}

Allowed AllowedValues(const Expr& condition, ColumnId id) {
  if (condition.Is(Form::kEqual) || condition.Is(Form::kNullSafeEqual) || condition.Is(Form::kIn)) {
    return ComparedValues(condition, id);
  }
  if (condition.Is(Form::kIsNull) && IsColumn(*condition.children[0], id)) {
    return std::vector<Value>(1);
  }
  if (condition.Is(Form::kAnd)) {
    for (const ExprPtr& term : condition.children) {
      if (Allowed values = AllowedValues(*term, id)) {
        return values;
      }
    }
  }
  if (!condition.Is(Form::kOr)) {
    return std::nullopt;
  }
  std::vector<Value> all;
  for (const ExprPtr& term : condition.children) {
    const Allowed values = AllowedValues(*term, id);
    if (!values) {
      return std::nullopt;
    }
    all.insert(all.end(), values->begin(), values->end());
  }
  return all;
}

}  // namespace skep::plan
