// LOAD DATA, and tables of rows from outside. planned_write.h has INSERT, UPDATE, DELETE and MERGE.

#pragma once

#include <string>

#include "hiveql/ast_statement.h"
#include "import/source.h"
#include "statement/outcome.h"

namespace skep {

Rows Run(Statement& statement, const ast::Load& load);

importing::Context ImportContext(Statement& statement, const ImportOptions& options);
// As Session::Import.
ImportReport Import(Statement& statement, const ImportOptions& options);

// Makes a temporary table of the rows. The name must not be another's.
void CreateTemporaryTable(Statement& statement, const std::string& name, RowSource& rows);

}  // namespace skep
