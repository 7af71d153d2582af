// What a table's DEFAULT, NOT NULL and CHECK constraints do to the rows that are written to it.
#pragma once

#include <span>

#include "plan/analyzer.h"

namespace skep::plan {

// What the keyword DEFAULT stands for in a column: NULL, unless it declares otherwise.
// Throws if it does what its author is not trusted to, so the caller may bind it as its own text.
ast::ExpressionPtr DefaultOf(Analyzer& analyzer, const Table& table, const std::string& column);

// That value, as the column stores it.
ExprPtr DefaultValue(Analyzer& analyzer, const Table& table, const Field& column);

// A condition on a row, whose first columns are the table's data columns.
ExprPtr BindCheck(Analyzer& analyzer, const Table& table, const ast::Expression& check,
                  std::span<const Column> row);

// Makes the query fail at a row that breaks a constraint. The table's data columns start at
// `first`. If `exempt` is given, rows for which it holds are not looked at.
Query EnforceConstraints(Analyzer& analyzer, const Table& table, Query rows, std::size_t first = 0,
                         const ExprPtr& exempt = nullptr);

// A value of type `result` that throws once a row needs it, given that row's `arguments`. Beside a
// CASE this checks rows; a filter could not, since it might run before the query's own.
ExprPtr MakeFailure(const Type& result, std::vector<ExprPtr> arguments,
                    std::function<Error(const std::vector<Value>&)> describe);

}  // namespace skep::plan
