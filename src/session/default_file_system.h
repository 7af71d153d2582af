// Obeying fs.defaultFS in a statement's paths.
#pragma once

#include "hiveql/ast_statement.h"
#include "settings/settings.h"

namespace skep {

// Gives each path that is not LOCAL its scheme. `dfs` sees to its own operands.
void QualifyPaths(ast::Statement& syntax, const Settings& settings);

}  // namespace skep
