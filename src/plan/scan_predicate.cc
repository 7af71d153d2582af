#include "plan/scan_predicate.h"

#include <algorithm>

namespace skep::plan {
namespace {

// The form of a comparison, and that of the same with its sides swapped.
std::optional<std::pair<Predicate::Op, Predicate::Op>> ComparisonOf(Form form) {
  using Op = Predicate::Op;
  switch (form) {
    case Form::kEqual:
    case Form::kIn:
      return {{Op::kIn, Op::kIn}};
    case Form::kLess:
      return {{Op::kLess, Op::kGreater}};
    case Form::kLessOrEqual:
      return {{Op::kLessOrEqual, Op::kGreaterOrEqual}};
    case Form::kGreater:
      return {{Op::kGreater, Op::kLess}};
    case Form::kGreaterOrEqual:
      return {{Op::kGreaterOrEqual, Op::kLessOrEqual}};
    case Form::kIsNull:
      return {{Op::kIsNull, Op::kIsNull}};
    case Form::kIsNotNull:
      return {{Op::kIsNotNull, Op::kIsNotNull}};
    default:
      return std::nullopt;
  }
}

// The index of the data column that it is, as it is stored or as a wider integer.
std::optional<std::size_t> StoredColumnOf(const Scan& scan, const Expr& side) {
  const bool is_widened = side.Is(Form::kWiden) && side.type.IsInteger();
  const Column* column = (is_widened ? *side.children[0] : side).column();
  if (column == nullptr || column->id < scan.first || column->type.IsNested()) {
    return std::nullopt;
  }
  const std::size_t index = scan.IndexOf(column->id);
  return index < scan.table->storage.columns.size() ? std::optional(index) : std::nullopt;
}

Predicate PredicateOfTerm(const Scan& scan, const Expr& condition) {
  if (condition.Is(Form::kAnd) || condition.Is(Form::kOr)) {
    Predicate joined = PredicateOf(scan, condition.children);
    joined.op = condition.Is(Form::kAnd) ? Predicate::Op::kAnd : Predicate::Op::kOr;
    return joined;
  }
  const auto ops =
      condition.function() != nullptr ? ComparisonOf(condition.function()->form) : std::nullopt;
  if (!ops) {
    return {};
  }
  const std::vector<ExprPtr>& sides = condition.children;
  const bool is_swapped = sides.size() == 2 && sides[0]->constant() != nullptr;
  const ExprPtr& tested = sides[is_swapped ? 1 : 0];
  const std::optional<std::size_t> column = StoredColumnOf(scan, *tested);
  Predicate test{is_swapped ? ops->second : ops->first, column.value_or(0)};
  const bool is_int = column && scan.table->storage.columns[*column].type == TypeKind::kInt;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (i == (is_swapped ? 1 : 0)) {
      continue;
    }
    const Value* value = sides[i]->constant();
    if (value == nullptr || value->is_null() || sides[i]->type != tested->type ||
        (is_int && value->integer() != static_cast<std::int32_t>(value->integer()))) {
      return {};
    }
    test.values.push_back(*value);
  }
  return column ? test : Predicate();
}

}  // namespace

Predicate PredicateOf(const Scan& scan, const Conditions& needed) {
  Predicate all;
  for (const ExprPtr& condition : needed) {
    all.children.push_back(PredicateOfTerm(scan, *condition));
  }
  return all;
}

}  // namespace skep::plan
