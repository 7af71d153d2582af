// From a statement's syntax to its command. One that Skep lacks is refused by name.

#pragma once

#include "hiveql/ast_statement.h"
#include "statement/outcome.h"
#include "statement/session_variables.h"

namespace skep {

Outcome Dispatch(Statement& statement, SessionVariables& variables, const ast::Statement& syntax);

}  // namespace skep
