// ALTER TABLE ... EXECUTE ROLLBACK.
#include <fmt/format.h>

#include "commands/undo/commands.h"
#include "plan/table_versions.h"
#include "table/past/rollback.h"

namespace skep {

void RollBack(Statement& statement, const ast::TableName& name, const ast::Expression& moment) {
  plan::Analyzer analyzer(statement.planning);
  const VersionRequest request = plan::RequestForRollback(analyzer, moment);
  const Table table = statement.LockTable(name, LockMode::kExclusive);
  const PastTable past(statement.tables, table.name, request);
  Publication publication(statement.tables);
  PlanRollback(statement.tables, publication, past);
  publication.Commit();
  statement.Inform(
      fmt::format("{} is now as it was at version {}.", table.name.ToString(), past.version));
}

}  // namespace skep
