// The statements that show what can be undone, undo it, or erase it for good.
#pragma once

#include "hiveql/ast_statement.h"
#include "statement/outcome.h"
#include "statement/statement.h"

namespace skep {

Rows ShowHistory(Statement& statement, const ast::Show& show);
Rows ShowTrash(Statement& statement, const ast::Show& show);

// Of a table that has no metadata of its own.
void RollBack(Statement& statement, const ast::TableName& name, const ast::Expression& moment);
Rows Run(Statement& statement, const ast::Undrop& undrop);

void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::PurgeHistory& purge);
Rows Run(Statement& statement, const ast::Purge& purge);

}  // namespace skep
