// `skep migrate`: converting many tables, each in a statement of its own.
#pragma once

#include <memory>
#include <vector>

#include "skep/migrate.h"
#include "statement/statement.h"

namespace skep {

std::vector<TableMigration> MigrateTables(SessionState& state,
                                          const std::shared_ptr<StatementControl>& control,
                                          const MigrateOptions& options);

}  // namespace skep
