// ALTER TABLE ... COMPACT, and ABORT TRANSACTIONS.

#include <fmt/format.h>

#include "commands/maintain/commands.h"
#include "ddl/compaction_request.h"
#include "plan/partition_spec.h"
#include "table/upkeep/compactor.h"

namespace skep {

void Alter(Statement& statement, const ast::AlterTable& alter, const ast::alter::Compact& compact) {
  const CompactionKind kind = CompactionKindNamed(compact.kind);
  const Table table = statement.GetTable(alter.name);
  CheckMayCompact(table, /*names_partition=*/!alter.partition.empty());
  const Compaction request{
      .partition = alter.partition.empty()
                       ? ""
                       : plan::GetPartition(statement.planning, table, alter.partition).name,
      .kind = kind,
      .properties = CompactionProperties(compact.properties)};
  // The compactor is not confined.
  for (const Partition& partition : statement.catalog().PartitionsUnder(table, request.partition)) {
    statement.tables.RequireReach(partition.location);
  }
  statement.tables.RequireReach(table.location);
  const CompactionId id = statement.tables.transactions.compactions().Request(table, request);

  if (!compact.wait) {
    if (!statement.tables.transactions.compactions().AreRunElsewhere()) {
      statement.compactor().Run(statement.settings, table.id, id);
    }
    return statement.Inform(
        fmt::format("Compaction enqueued with id {}", static_cast<std::int64_t>(id)));
  }
  const std::optional<Compaction> result =
      statement.compactor().RunNow(statement.tables, table.id, id);
  if (!result || result->state == CompactionState::kFailed) {
    throw Error(ErrorCode::kIo,
                "the compaction failed: " + (result ? result->message : "its table was dropped"),
                "The table's rows are unchanged.");
  }
  statement.Inform(DescribeCompaction(*result));
}

Rows Run(Statement& statement, const ast::AbortTransactions& abort) {
  for (const std::int64_t id : abort.ids) {
    statement.tables.transactions.Abort(TxnId{id});
  }
  return {};
}

}  // namespace skep
