// What conditions say of the values that one column can have.
#pragma once

#include <optional>
#include <vector>

#include "plan/expression.h"

namespace skep::plan {

struct Bounds {
  std::optional<Value> lowest;
  std::optional<Value> highest;
};

// Narrows `bounds` if the condition compares the column with constants. Both ends are inclusive.
void Narrow(Bounds& bounds, const Expr& condition, ColumnId id);

// The only values of the column for which the condition can be true, if it names them.
std::optional<std::vector<Value>> AllowedValues(const Expr& condition, ColumnId id);

}  // namespace skep::plan
