// `dfs`, Hadoop's file-system shell.

#pragma once

#include "hiveql/ast_statement.h"
#include "statement/outcome.h"

namespace skep {

Rows Run(Statement& statement, const ast::Dfs& command);

}  // namespace skep
