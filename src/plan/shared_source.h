// The FROM clause of a multi-table insert, which is computed once for all of its branches.
#pragma once

#include <span>

#include "hiveql/ast_statement.h"
#include "plan/analyzer.h"

namespace skep::plan {

// Null if there is only one branch.
const ast::TableRef* FindSharedSource(const ast::Insert& insert);

// The query for just the rows and columns of `source` that the branches read through their
// SharedRows nodes.
Query PlanSharedSource(const PlanPtr& source, std::span<Query* const> branches);

}  // namespace skep::plan
