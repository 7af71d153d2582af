// What the families of functions use to describe themselves and to check their arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "functions/kernel.h"
#include "functions/registry.h"

namespace skep {

using Binder = std::function<BoundFunction(const FunctionCall&)>;
using AggregateBinder = std::function<BoundAggregate(const FunctionCall&)>;

// Collects the entries of one family. `names` has the name and then any aliases, with spaces
// between. All text must be literals.
class Family {
 public:
  Family(std::string_view title, std::vector<FunctionEntry>& entries)
      : title_(title), entries_(entries) {}

  void Scalar(Text names, Text usage, Text help, Binder bind);
  void Table(Text names, Text usage, Text help, Binder bind);
  void Aggregate(Text names, Text usage, Text help, AggregateBinder bind);
  void Window(Text names, Text usage, Text help, AggregateBinder bind);

 private:
  void Add(FunctionEntry entry);

  std::string_view title_;
  std::vector<FunctionEntry>& entries_;
};

inline constexpr std::size_t kAnyNumber = std::numeric_limits<std::size_t>::max();

void RequireCount(const FunctionCall& call, std::size_t least, std::size_t most);
// `wanted` completes "argument 1 of f must be ...".
[[noreturn]] void ThrowArgumentType(const FunctionCall& call, std::size_t index, Text wanted);
// Throws that error unless the argument `is_suitable`.
void RequireType(const FunctionCall& call, std::size_t index, bool is_suitable, Text wanted);
[[noreturn]] void ThrowInvalidArgument(Text function, Text problem);

inline const Type& TypeOf(const FunctionCall& call, std::size_t index) {
  return call.arguments[index].type;
}
std::vector<Type> ArgumentTypes(const FunctionCall& call);
bool HasVoidArgument(const FunctionCall& call);

// Returns `parameter` if argument `index` may be passed for it.
Type Accept(const FunctionCall& call, std::size_t index, const Type& parameter);
// The type of an argument that must be of this nested kind. A bare NULL passes for one.
Type AcceptNested(const FunctionCall& call, std::size_t index, TypeKind kind);
// The type of an argument that must be a number. Text and a bare NULL count as DOUBLE.
Type AcceptNumber(const FunctionCall& call, std::size_t index);
// The same, but a timestamp will do as well. Returns DOUBLE.
Type AcceptMeasure(const FunctionCall& call, std::size_t index);
// The type that arguments `first`, `first + step` and so on can all be given as a result.
Type CommonResultType(const FunctionCall& call, std::size_t first, std::size_t step = 1);

// The value of an argument that must be a constant, converted to `type`.
Value RequireConstant(const FunctionCall& call, std::size_t index, const Type& type);
// The same for a whole number that may not be NULL or below `least`. `problem` says so.
std::int64_t RequireAtLeast(const FunctionCall& call, std::size_t index, int least, Text problem);

BoundFunction Bound(const FunctionCall& call, std::vector<Type> parameters, Type result,
                    Kernel kernel, Form form = Form::kKernel);

// `second`, of one argument, applied to the result of `first`.
BoundFunction Chain(BoundFunction first, const BoundFunction& second);
// Hive turns a decimal computed from constants back into a literal, which has no trailing zeros.
BoundFunction NarrowIfConstant(const FunctionCall& call, BoundFunction function);

// An aggregate whose result is what `finish` makes of the parts, or else its one part.
BoundAggregate Recipe(const FunctionCall& call, std::vector<Type> parameters, Type result,
                      std::vector<AggregatePart> parts, Kernel finish = {});

// A function with one signature. `defaults` stand in for the last parameters if they are left out.
Binder Fixed(std::vector<Type> parameters, Type result, Kernel kernel,
             std::vector<Value> defaults = {});

}  // namespace skep
