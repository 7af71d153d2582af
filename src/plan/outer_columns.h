// Where a subquery uses the columns of the queries around it.
#pragma once

#include "plan/plan.h"

namespace skep::plan {

// Whether an expression anywhere inside uses one of the columns.
bool Mentions(const Expr& expression, const ColumnSet& columns);
bool Mentions(const Plan& plan, const ColumnSet& columns);

// The columns that a subquery in one of the node's expressions can see, given the node's own
// outer columns.
ColumnSet VisibleToSubqueries(const Plan& plan, ColumnSet outer);

}  // namespace skep::plan
