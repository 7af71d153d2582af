// Creating tables and databases, for CREATE and for the metastore's clients.

#pragma once

#include <functional>
#include <optional>

#include "hiveql/ast_statement.h"
#include "statement/statement.h"

namespace skep {

Error AlreadyExists(const Table& table, Position position);

// Locks the name, and returns whether there is a table to make.
bool LockNewName(Statement& statement, const ast::CreateTable& create, LockMode mode);

// Checks the table, makes its directory and commits. A transactional table with
// `has_usual_location` takes the bases and deltas that lie there for its own. `measure` gives the
// statistics of a table without partitions. The name must be locked.
void CreateTable(Statement& statement, Table table, bool has_usual_location,
                 const std::function<std::optional<Statistics>(const Table&)>& measure);

// For a new table that gets its rows in the same statement.
void CheckTableToFill(Statement& statement, const Table& table);

// Makes its directory, and commits it, new or altered. The name must be locked.
void StoreDatabase(Statement& statement, Database database);

}  // namespace skep
