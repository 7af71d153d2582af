// UPDATE, DELETE and MERGE; compaction; and the statements that show and abort transactions.

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "plan/partition_spec.h"
#include "plan/row_changes.h"
#include "session/commands.h"
#include "session/compaction_request.h"
#include "session/writing.h"
#include "table/adoption.h"
#include "table/partitions.h"

namespace skep {
namespace {

using Row = std::vector<std::string>;

using ColumnNames = std::set<std::string>;

ColumnNames NamesAssigned(const std::vector<ast::Assignment>& assignments) {
  ColumnNames names;
  std::ranges::transform(assignments, std::inserter(names, names.end()), &ast::Assignment::column);
  return names;
}

template <class Change>
std::vector<PlannedWrite> PlanChanges(Statement& statement, const Change& change,
                                      std::string_view action) {
  Table table = statement.LockTable(change.table, [&](const Table& found) {
    RequireTable(found, action);
    RequireOwnFiles(found);
    if (!IsFullAcid(found)) {
      throw Error(ErrorCode::kNotTransactional,
                  fmt::format("cannot {} {}, which is {}", action, found.name.ToString(),
                              IsTransactional(found) ? "insert-only" : "not transactional"),
                  "That needs a managed ORC table with 'transactional'='true'. Otherwise, rewrite "
                  "the rows with INSERT OVERWRITE.")
          .At(change.table.position);
    }
    return WriterLocks(found, "", /*overwrite=*/false);
  });
  plan::Analyzer analyzer(statement.planning);
  plan::Query query = plan::AnalyzeChanges(analyzer, table, change);
  WriteSpec spec{.dynamic_types = FieldTypes(table.partition_columns)};
  spec.table = std::move(table);
  std::vector<PlannedWrite> writes = {{std::move(spec), std::move(query), /*changes_rows=*/true}};
  OptimizeWrites(statement, writes);
  return writes;
}

std::string OrDashes(const std::string& text) {
  return text.empty() ? " --- " : text;
}

std::string OrDashes(std::optional<std::int64_t> number) {
  return OrDashes(number ? std::to_string(*number) : "");
}

// The database, table and partition that a SHOW statement names, as a lock that covers them.
std::optional<Lock> Subject(Statement& statement, const ast::Show& show) {
  if (show.table) {
    const Table table = statement.GetTable(*show.table);
    return Lock{LockMode::kExclusive, table.name,
                plan::SpecPrefix(statement.planning, table, show.partition)};
  }
  return show.database.empty() ? std::nullopt
                               : std::optional(Lock{LockMode::kExclusive, {show.database, ""}});
}

std::string LockTypeName(LockMode mode) {
  switch (mode) {
    case LockMode::kRead:
    case LockMode::kSnapshot:
    case LockMode::kListing:
      return "SHARED_READ";
    case LockMode::kAppend:
      return "SHARED_WRITE";
    case LockMode::kOverwrite:
      return "EXCL_WRITE";
    default:
      return "EXCLUSIVE";
  }
}

}  // namespace

std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Update& update) {
  std::vector<PlannedWrite> writes = PlanChanges(statement, update, "update");
  writes[0].assigned = NamesAssigned(update.assignments);
  return writes;
}

std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Delete& erase) {
  return PlanChanges(statement, erase, "delete from");
}

std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Merge& merge) {
  std::vector<PlannedWrite> writes = PlanChanges(statement, merge, "merge into");
  std::optional<ColumnNames>& assigned = writes[0].assigned;
  for (const ast::MergeClause& clause : merge.clauses) {
    if (clause.kind == ast::MergeClause::Kind::kUpdate) {
      ColumnNames own = NamesAssigned(clause.assignments);
      std::erase_if(own,
                    [&](const std::string& name) { return assigned && !assigned->contains(name); });
      assigned = std::move(own);
    }
  }
  return writes;
}

void Alter(Statement& statement, const ast::AlterTable& alter, const ast::alter::Compact& compact) {
  if (compact.kind != "minor" && compact.kind != "major") {
    throw Error(ErrorCode::kInvalid, fmt::format("there is no '{}' compaction", compact.kind),
                "Ask for 'minor' or 'major'.");
  }
  const Table table = statement.GetTable(alter.name);
  CheckMayCompact(table, /*names_partition=*/!alter.partition.empty());
  const Compaction request{
      .partition = alter.partition.empty()
                       ? ""
                       : plan::GetPartition(statement.planning, table, alter.partition).name,
      .kind = compact.kind == "major" ? CompactionKind::kMajor : CompactionKind::kMinor,
      .properties = CompactionProperties(compact.properties)};
  // The compactor is not confined.
  for (const Partition& partition : statement.catalog().PartitionsUnder(table, request.partition)) {
    statement.tables.RequireReach(partition.location);
  }
  statement.tables.RequireReach(table.location);
  const CompactionId id = statement.tables.transactions.compactions().Request(table, request);
  SessionState& session = statement.session;
  if (!compact.wait) {
    if (!statement.tables.transactions.compactions().AreRunElsewhere()) {
      session.compactor.Run(session.settings, table.id, id);
    }
    return statement.Note(
        fmt::format("Compaction enqueued with id {}", static_cast<std::int64_t>(id)));
  }
  // The session's earlier requests would otherwise be readers that hold back this one's cleaning.
  session.compactor.Finish();
  Maintenance maintenance(session.address, session.settings, statement.control->cancellation,
                          statement.warnings);
  const std::optional<Compaction> result = maintenance.Complete(table.id, id);
  if (!result || result->state == CompactionState::kFailed) {
    throw Error(ErrorCode::kIo,
                "the compaction failed: " + (result ? result->message : "its table was dropped"),
                "The table's rows are unchanged.");
  }
  statement.Note(DescribeCompaction(*result));
}

Rows Run(Statement& statement, const ast::AbortTransactions& abort) {
  for (const std::int64_t id : abort.ids) {
    statement.tables.transactions.Abort(TxnId{id});
  }
  return {};
}

Rows ShowTransactions(Statement& statement) {
  std::vector<Row> rows;
  for (const TransactionInfo& info : statement.tables.transactions.List()) {
    rows.push_back({std::to_string(static_cast<std::int64_t>(info.id)),
                    info.aborted ? "ABORTED" : "OPEN", std::to_string(info.started),
                    std::to_string(info.heartbeat), info.user, info.host});
  }
  return TextRows({"txnid", "state", "startedtime", "lastheartbeattime", "user", "host"}, rows);
}

Rows ShowLocks(Statement& statement, const ast::Show& show) {
  const std::optional<Lock> subject = Subject(statement, show);
  const std::vector<LockInfo> locks = statement.tables.transactions.ListLocks();
  const auto or_null = [](const std::string& text) { return text.empty() ? "NULL" : text; };
  std::vector<Row> rows;
  for (const LockInfo& info : locks) {
    if (subject && !Conflict(*subject, info.lock)) {
      continue;
    }
    const LockInfo* blocker = FindBlockerAmong(locks, info);
    rows.push_back(
        {std::to_string(info.id), info.lock.table.database, or_null(info.lock.table.table),
         or_null(info.lock.partition), info.acquired ? "ACQUIRED" : "WAITING",
         blocker != nullptr ? std::to_string(blocker->id) : "", LockTypeName(info.lock.mode),
         std::to_string(static_cast<std::int64_t>(info.owner.id)),
         std::to_string(info.owner.heartbeat),
         info.acquired ? std::to_string(*info.acquired) : "NULL", info.owner.user, info.owner.host,
         info.owner.process != 0 ? fmt::format("skep process {}", info.owner.process)
                                 : "another engine"});
  }
  return TextRows(
      {"lockid", "database", "table", "partition", "lock_state", "blocked_by", "lock_type",
       "transaction_id", "last_heartbeat", "acquired_at", "user", "hostname", "agent_info"},
      rows);
}

Rows ShowCompactions(Statement& statement, const ast::Show& show) {
  const std::optional<Lock> subject = Subject(statement, show);
  std::vector<Row> rows;
  for (const Compaction& one : statement.tables.transactions.compactions().List()) {
    if (subject && !Conflict(*subject, {LockMode::kRead, one.table, one.partition})) {
      continue;
    }
    const auto duration =
        one.started && one.ended ? std::optional(*one.ended - *one.started) : std::nullopt;
    rows.push_back({std::to_string(static_cast<std::int64_t>(one.id)), one.table.database,
                    one.table.table, OrDashes(one.partition),
                    one.kind == CompactionKind::kMajor ? "MAJOR" : "MINOR",
                    std::string(StateName(one.state)), OrDashes(one.worker), OrDashes(one.started),
                    OrDashes(duration), OrDashes(""), OrDashes(one.message)});
  }
  // Hive 3's columns, and then Hive 4's for the reason.
  return TextRows({"compactionid", "dbname", "tabname", "partname", "type", "state", "workerid",
                   "starttime", "duration", "hadoopjobid", "errormessage"},
                  rows);
}

}  // namespace skep
