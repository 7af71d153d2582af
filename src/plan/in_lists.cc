#include "plan/in_lists.h"

#include <algorithm>
#include <set>

#include "functions/tuple_lists.h"
#include "plan/binder.h"

namespace skep::plan {
namespace {

// The fields of a struct that was built in place; otherwise empty.
std::vector<ExprPtr> FieldsOf(const ExprPtr& value) {
  if (value->function() != nullptr && value->function()->name == "struct") {
    return value->children;
  }
  std::vector<ExprPtr> fields;
  if (value->constant() != nullptr && !value->constant()->is_null() &&
      value->type.kind() == TypeKind::kStruct) {
    for (const Value& item : value->constant()->items()) {
      fields.push_back(MakeConstant(item, value->type.children()[fields.size()].type));
    }
  }
  return fields;
}

bool IsNullConstant(const Expr& value) {
  return value.constant() != nullptr && value.constant()->is_null();
}

bool IsEqualityWithConstant(const Expr& term) {
  return term.Is(Form::kEqual) && term.movable && term.children[1]->constant() != nullptr;
}

bool IsEqualityWithValue(const ExprPtr& term) {
  return IsEqualityWithConstant(*term) && !IsNullConstant(*term->children[1]);
}

// Constant tuples, for all of which `=` casts the operands alike.
struct AlikeTuples {
  std::vector<ExprPtr> operands;
  std::vector<Value> tuples;
};

void AddTuple(std::vector<AlikeTuples>& lists, const std::vector<ExprPtr>& equalities) {
  std::vector<ExprPtr> operands;
  std::vector<Value> values;
  for (const ExprPtr& equality : equalities) {
    operands.push_back(equality->children[0]);
    values.push_back(*equality->children[1]->constant());
  }
  const auto list = std::ranges::find_if(
      lists, [&](const AlikeTuples& other) { return Equal(other.operands, operands); });
  (list != lists.end() ? *list : lists.emplace_back(std::move(operands)))
      .tuples.push_back(Value::List(std::move(values)));
}

// One look-up, after an IN for each field, with which its column can prune.
ExprPtr LookUp(AlikeTuples list) {
  std::vector<Type> types;
  std::vector<ExprPtr> terms;
  for (const ExprPtr& operand : list.operands) {
    std::set<Value> distinct;
    std::vector<ExprPtr> arguments = {operand};
    for (const Value& tuple : list.tuples) {
      if (const Value& value = tuple.items()[types.size()]; distinct.insert(value).second) {
        arguments.push_back(MakeConstant(value, operand->type));
      }
    }
    types.push_back(operand->type);
    terms.push_back(CallFunction("in", std::move(arguments), {}));
  }
  terms.push_back(
      MakeCall(BindAmongTuples(types, std::move(list.tuples)), std::move(list.operands)));
  return AllOf(std::move(terms));
}

// (a, b) IN ((1, 2), ...) is spelled out with = and OR, unless DuckDB would take long to plan that.
ExprPtr AmongTuples(const std::vector<ExprPtr>& operands, std::span<const ExprPtr> tuples,
                    const FunctionContext& context) {
  constexpr std::size_t kMostSpelledOut = 1000;
  std::vector<ExprPtr> alternatives;
  std::vector<AlikeTuples> lists;
  for (const ExprPtr& tuple : tuples) {
    std::vector<ExprPtr> terms = FieldsOf(tuple);
    for (std::size_t field = 0; field < terms.size(); ++field) {
      terms[field] = CallFunction("=", {operands[field], terms[field]}, context);
    }
    if (tuples.size() > kMostSpelledOut && std::ranges::all_of(terms, IsEqualityWithValue)) {
      AddTuple(lists, terms);
    } else {
      alternatives.push_back(AllOf(std::move(terms)));
    }
  }
  for (AlikeTuples& list : lists) {
    alternatives.push_back(LookUp(std::move(list)));
  }
  return AnyOf(std::move(alternatives));
}

// `=` may cast the operand differently for each item, so there is a list for each such cast.
ExprPtr AmongItems(const ExprPtr& operand, std::span<const ExprPtr> items,
                   const FunctionContext& context) {
  std::vector<std::vector<ExprPtr>> lists;  // Each begins with its operand.
  const auto add = [&](const ExprPtr& left, const ExprPtr& right) {
    const auto list = std::ranges::find_if(
        lists, [&](const std::vector<ExprPtr>& other) { return Equal(*other[0], *left); });
    (list != lists.end() ? *list : lists.emplace_back(1, left)).push_back(right);
  };
  std::vector<ExprPtr> terms;
  for (const ExprPtr& item : items) {
    if (item->type == operand->type) {
      add(operand, item);
      continue;
    }
    const ExprPtr equality = CallFunction("=", {operand, item}, context);
    if (!equality->Is(Form::kEqual)) {
      terms.push_back(equality);
    } else if (IsNullConstant(*equality->children[1])) {  // No cast is needed to match nothing.
      add(operand, MakeConstant({}, operand->type));
    } else {
      add(equality->children[0], equality->children[1]);
    }
  }
  for (std::vector<ExprPtr>& list : lists) {
    terms.push_back(CallFunction("in", std::move(list), context));
  }
  return AnyOf(std::move(terms));
}

}  // namespace

ExprPtr BindInList(Analyzer& analyzer, std::vector<ExprPtr> arguments) {
  const FunctionContext& context = analyzer.context().functions;
  const std::span<const ExprPtr> items = std::span(arguments).subspan(1);
  const std::vector<ExprPtr> fields = FieldsOf(arguments[0]);
  const auto is_tuple = [&](const ExprPtr& item) { return FieldsOf(item).size() == fields.size(); };
  if (!fields.empty() && std::ranges::all_of(items, is_tuple)) {
    return UseOnce(analyzer, "in", fields, [&](const std::vector<ExprPtr>& operands) {
      return AmongTuples(operands, items, context);
    });
  }
  return UseOnce(analyzer, "in", {arguments[0]}, [&](const std::vector<ExprPtr>& operand) {
    return AmongItems(operand[0], items, context);
  });
}

ExprPtr AnyOfWithInLists(std::vector<ExprPtr> terms) {
  std::vector<ExprPtr> folded;
  for (std::size_t first = 0, end = 0; first < terms.size(); first = end) {
    const auto continues = [&](const Expr& term) {
      return IsEqualityWithConstant(term) && Equal(*term.children[0], *terms[first]->children[0]);
    };
    end = first + 1;
    if (IsEqualityWithConstant(*terms[first])) {
      std::vector<ExprPtr> arguments = terms[first]->children;
      for (; end < terms.size() && continues(*terms[end]); ++end) {
        arguments.push_back(terms[end]->children[1]);
      }
      if (end > first + 1) {
        terms[first] = CallFunction("in", std::move(arguments), {});
      }
    }
    folded.push_back(terms[first]);
  }
  return AnyOf(std::move(folded));
}

}  // namespace skep::plan
