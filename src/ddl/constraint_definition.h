// From the constraint clauses of CREATE and ALTER TABLE to a table's description.
#pragma once

#include <span>

#include "hiveql/ast_table.h"
#include "statement/statement.h"

namespace skep {

// Checks each against the table, and names those that have no name.
void AddConstraints(Statement& statement, Table& table, std::span<const ast::Constraint> given);
void DropConstraint(Table& table, const std::string& name);

void RenameInConstraints(Table& table, const std::string& from, const std::string& to);
// After a change to the columns: drops the constraints on columns that are gone, and throws if
// another no longer makes sense.
void FitConstraints(Statement& statement, Table& table);

// Whether it has a NOT NULL or CHECK constraint that is enabled.
bool RestrictsRows(const Table& table);
// Throws if it has a constraint that an external table cannot, since other programs write there.
void CheckMayBeExternal(const Table& table);

}  // namespace skep
