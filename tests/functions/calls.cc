#include "functions/calls.h"

#include <gtest/gtest.h>

#include "base/strings.h"
#include "functions/cast.h"
#include "skep/error.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/value_text.h"

namespace skep {
namespace {

using enum TypeKind;

Computed Constant(Value value, Type type) {
  return {{std::move(type), value}, value};
}

class Interpreter {
 public:
  explicit Interpreter(std::string_view text) : rest_(text) {}

  const BoundFunction& last_call() const { return last_call_; }

  Computed Expression() {
    if (Accept("?")) {
      Computed column = Expression();
      column.argument.constant.reset();
      return column;
    }
    Computed value = Primary();
    while (Accept("::")) {
      last_call_ = BindCast(value.argument.type, TypeName(), TestContext().zone);
      value = Constant(Evaluate(last_call_, {&value.value, 1}), last_call_.result);
    }
    return value;
  }

 private:
  bool Accept(std::string_view token) {
    rest_ = Trim(rest_);
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  std::string_view Until(std::string_view ends) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(word.size());
    return word;
  }

  Type TypeName() {
    const std::string_view name = Until("(),:");
    if (Accept("(")) {
      const std::vector<std::string> sizes = Split(Until(")"), ',');
      Accept(")");
      const int size = std::stoi(sizes[0]);
      return name == "decimal" ? Type::Decimal(size, std::stoi(sizes.at(1)))
             : name == "char"  ? Type::Char(size)
                               : Type::Varchar(size);
    }
    auto kind = kVoid;
    while (Type(kind).ToString() != name) {
      kind = static_cast<TypeKind>(static_cast<int>(kind) + 1);
      Check(kind < kArray, "the test names a primitive type");
    }
    return kind;
  }

  Computed Primary() {
    if (Accept("'")) {
      const std::string text(Until("'"));
      rest_.remove_prefix(1);
      return Constant(Value::String(text), kString);
    }
    const std::string_view word = Until("(),:");
    if (Accept("(")) {
      return Invoke(word);
    }
    if (word == "NULL" || word == "true" || word == "false") {
      return word == "NULL" ? Constant({}, kVoid)
                            : Constant(Value::Boolean(word == "true"), kBoolean);
    }
    if (word.ends_with('D')) {
      return Constant(Value::Real(std::stod(std::string(word))), kDouble);
    }
    if (word.find('.') != std::string_view::npos) {
      const ExactDecimal decimal = ParseExactDecimal(word).value();
      return Constant(Value::Integer(decimal.unscaled), decimal.type);
    }
    return Constant(Value::Integer(std::stoll(std::string(word))),
                    word.ends_with('L') ? kBigInt : kInt);
  }

  Computed Invoke(std::string_view name) {
    std::vector<Argument> arguments;
    std::vector<Value> values;
    while (!Accept(")")) {
      Computed next = Expression();
      arguments.push_back(std::move(next.argument));
      values.push_back(std::move(next.value));
      Accept(",");
    }
    const FunctionEntry* entry = FindFunction(name);
    Check(entry != nullptr, "the test names a function");
    last_call_ = entry->bind({name, arguments, TestContext()});
    Check(last_call_.parameters.size() == values.size(), "each argument has a parameter");
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] =
          CastValue(values[i], arguments[i].type, last_call_.parameters[i], TestContext().zone);
    }
    return Constant(Evaluate(last_call_, values), last_call_.result);
  }

  std::string_view rest_;
  BoundFunction last_call_;
};

}  // namespace

const FunctionContext& TestContext() {
  static const FunctionContext context{TimeZone::Find("America/Los_Angeles").value(),
                                       Int128{1'593'604'800} * kNanosPerSecond + 123'456'789,
                                       "sales", "ada"};
  return context;
}

Computed Compute(std::string_view expression) {
  return Interpreter(expression).Expression();
}

BoundFunction BindText(std::string_view expression) {
  Interpreter interpreter(expression);
  interpreter.Expression();
  return interpreter.last_call();
}

void ExpectAll(std::initializer_list<Example> examples) {
  constexpr std::string_view kError = "error: ";
  for (const auto& [expression, expected, type] : examples) {
    try {
      const auto [argument, value] = Compute(expression);
      EXPECT_EQ(DisplayText(value, argument.type, TestContext().zone), expected) << expression;
      if (!type.empty()) {
        EXPECT_EQ(argument.type.ToString(), type) << expression;
      }
    } catch (const Error& error) {
      const std::string_view message = error.what();
      EXPECT_TRUE(expected.starts_with(kError) &&
                  message.find(expected.substr(kError.size())) != std::string_view::npos)
          << expression << " failed: " << message;
    }
  }
}

}  // namespace skep
