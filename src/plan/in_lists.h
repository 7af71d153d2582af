// IN with a list of values, which means the same as = with each of them.
#pragma once

#include <vector>

#include "plan/analyzer.h"

namespace skep::plan {

// The first argument is the operand, and is computed once for each row.
ExprPtr BindInList(Analyzer& analyzer, std::vector<ExprPtr> arguments);

// Joins the terms with OR. A run of x = 1 OR x = 2 becomes IN, which DuckDB plans in linear time.
ExprPtr AnyOfWithInLists(std::vector<ExprPtr> terms);

}  // namespace skep::plan
