// Three-valued logic, and the functions that choose between their arguments.
#include "functions/cast.h"
#include "functions/families.h"
#include "skep/error.h"

namespace skep {
namespace {

using enum TypeKind;

bool Is(const ColumnView& column, std::size_t row, bool wanted) {
  return !column.IsNull(row) && column.Get<bool>(row) == wanted;
}

// One argument with the value `decisive` settles the result.
Binder Connective(Form form, bool decisive) {
  return [=](const FunctionCall& call) {
    RequireCount(call, 1, kAnyNumber);
    const auto combine = [decisive](Columns arguments, std::size_t row, ColumnWriter& out) {
      bool saw_null = false;
      for (const ColumnView& argument : arguments) {
        if (Is(argument, row, decisive)) {
          return out.Set(row, decisive);
        }
        saw_null = saw_null || argument.IsNull(row);
      }
      return saw_null ? out.SetNull(row) : out.Set(row, !decisive);
    };
    BoundFunction function =
        Fixed(std::vector<Type>(call.arguments.size(), kBoolean), kBoolean, EachRow(combine))(call);
    function.form = form;
    return function;
  };
}

BoundFunction BindNot(const FunctionCall& call) {
  RequireCount(call, 1, 1);
  return Bound(call, {Accept(call, 0, kBoolean)}, kBoolean,
               Strict([](bool value) { return !value; }), Form::kNot);
}

Binder NullTest(Form form) {
  return [form](const FunctionCall& call) {
    RequireCount(call, 1, 1);
    const auto test = [form](Columns arguments, std::size_t row, ColumnWriter& out) {
      out.Set(row, arguments[0].IsNull(row) == (form == Form::kIsNull));
    };
    return Bound(call, {TypeOf(call, 0)}, kBoolean, EachRow(test), form);
  };
}

// Unlike AND and OR, some functions take whatever casts to a boolean.
Type AcceptTruth(const FunctionCall& call) {
  RequireCount(call, 1, 1);
  RequireType(call, 0, CanCast(TypeOf(call, 0), kBoolean), "boolean");
  return kBoolean;
}

Binder TruthTest(bool value, bool negated) {
  return [=](const FunctionCall& call) {
    return Bound(call, {AcceptTruth(call)}, kBoolean,
                 EachRow([=](Columns arguments, std::size_t row, ColumnWriter& out) {
                   out.Set(row, Is(arguments[0], row, value) != negated);
                 }));
  };
}

void ChooseBranch(Columns arguments, std::size_t row, ColumnWriter& out) {
  for (std::size_t i = 0; i + 1 < arguments.size(); i += 2) {
    if (Is(arguments[i], row, true)) {
      return out.SetFrom(row, arguments[i + 1], row);
    }
  }
  return arguments.size() % 2 == 1 ? out.SetFrom(row, arguments.back(), row) : out.SetNull(row);
}

BoundFunction BindCase(const FunctionCall& call) {
  RequireCount(call, 2, kAnyNumber);
  const std::size_t count = call.arguments.size();
  Type result = CommonResultType(call, 1, 2);
  if (count % 2 == 1) {
    const std::optional<Type> common = CommonTypeForResult(result, TypeOf(call, count - 1));
    if (!common) {
      ThrowArgumentType(call, count - 1, "of a type that goes with " + result.ToString());
    }
    result = *common;
  }
  std::vector<Type> parameters(count, result);
  for (std::size_t i = 0; i + 1 < count; i += 2) {
    parameters[i] = Accept(call, i, kBoolean);
  }
  return Bound(call, std::move(parameters), result, EachRow(ChooseBranch), Form::kCase);
}

BoundFunction BindCoalesce(const FunctionCall& call) {
  RequireCount(call, 1, kAnyNumber);
  const Type result = CommonResultType(call, 0);
  const auto choose = [](Columns arguments, std::size_t row, ColumnWriter& out) {
    const auto found = std::find_if(arguments.begin(), arguments.end() - 1,
                                    [row](const ColumnView& value) { return !value.IsNull(row); });
    out.SetFrom(row, *found, row);
  };
  return Bound(call, std::vector(call.arguments.size(), result), result, EachRow(choose),
               Form::kCoalesce);
}

BoundFunction BindAssertion(const FunctionCall& call) {
  BoundFunction function =
      Bound(call, {AcceptTruth(call)}, kVoid,
            EachRow([](Columns arguments, std::size_t row, ColumnWriter& out) {
              if (!Is(arguments[0], row, true)) {
                throw Error(ErrorCode::kInvalid, "assert_true: the condition does not hold");
              }
              out.SetNull(row);
            }));
  function.deterministic = false;  // It must see just the rows that reach it.
  return function;
}

}  // namespace

void AddLogic(Family family) {
  // The analyzer spells these out, wherever they are well used.
  const auto misused = [](const FunctionCall& call) -> BoundFunction {
    ThrowInvalidArgument(call.name, "it cannot be used here, or with these arguments");
  };
  family.Scalar("between", "a BETWEEN low AND high", "Whether a is in the range, ends included.",
                misused);
  family.Scalar("case", "CASE a WHEN b THEN c ... [ELSE d] END",
                "The result for the first value that equals a.", misused);
  family.Scalar("likeany", "text LIKE ANY (pattern, ...)", "Whether one of the patterns matches.",
                misused);
  family.Scalar("likeall", "text LIKE ALL (pattern, ...)", "Whether all of the patterns match.",
                misused);
  family.Scalar("grouping", "grouping(key, ...)",
                "A bit for each GROUP BY key, set if the row's grouping set leaves it out.",
                misused);
  family.Scalar("and", "a AND b", "False if either is false; otherwise NULL if either is NULL.",
                Connective(Form::kAnd, false));
  family.Scalar("or", "a OR b", "True if either is true; otherwise NULL if either is NULL.",
                Connective(Form::kOr, true));
  family.Scalar("not !", "NOT a", "The opposite of a.", BindNot);
  family.Scalar("isnull", "a IS NULL", "Whether a is NULL.", NullTest(Form::kIsNull));
  family.Scalar("isnotnull", "a IS NOT NULL", "Whether a has a value.", NullTest(Form::kIsNotNull));
  family.Scalar("istrue", "a IS TRUE", "Whether a is true. Never NULL.", TruthTest(true, false));
  family.Scalar("isnottrue", "a IS NOT TRUE", "Whether a is false or NULL.", TruthTest(true, true));
  family.Scalar("isfalse", "a IS FALSE", "Whether a is false. Never NULL.",
                TruthTest(false, false));
  family.Scalar("isnotfalse", "a IS NOT FALSE", "Whether a is true or NULL.",
                TruthTest(false, true));
  family.Scalar("when", "CASE WHEN a THEN b ... [ELSE c] END",
                "The result for the first condition that is true.", BindCase);
  family.Scalar("if", "if(condition, a, b)", "a if the condition is true, and otherwise b.",
                [](const FunctionCall& call) {
                  RequireCount(call, 3, 3);
                  return BindCase(call);
                });
  family.Scalar("coalesce nvl", "coalesce(a, ...)", "The first argument that is not NULL.",
                BindCoalesce);
  family.Scalar("assert_true", "assert_true(condition)",
                "Fails the statement unless the condition is true. Gives NULL.", BindAssertion);
}

}  // namespace skep
