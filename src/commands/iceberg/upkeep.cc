// Compacting an Iceberg table, expiring its snapshots and deleting its orphans.
#include <fmt/format.h>

#include "base/process.h"
#include "base/strings.h"
#include "commands/iceberg/actions.h"
#include "ddl/compaction_request.h"
#include "format/iceberg/history.h"
#include "plan/binder.h"
#include "plan/table_versions.h"
#include "table/commit/locking.h"
#include "table/iceberg/cleaning.h"
#include "table/iceberg/compaction.h"
#include "table/upkeep/compactor.h"

namespace skep::iceberg {
namespace {

// One id, or several in one string. Empty if it is anything else.
std::set<SnapshotId> IdsAmong(const plan::Expr& given) {
  const Value& value = *given.constant();
  if (value.is_null() || !given.type.IsText()) {
    return !value.is_null() && given.type.IsInteger() ? std::set{value.int64()}
                                                      : std::set<SnapshotId>();
  }
  std::set<SnapshotId> ids;
  for (const std::string& part : Split(value.string(), ',')) {
    const std::optional<std::int64_t> id = ParseInt64(Trim(part));
    if (!id) {
      return {};
    }
    ids.insert(*id);
  }
  return ids;
}

Expiry ExpiryOf(Statement& statement, const ast::alter::Execute& execute) {
  plan::Analyzer analyzer(statement.planning);
  const auto time = [&](std::size_t i) {
    return plan::TimeArgument(analyzer, *execute.arguments[i]);
  };
  Expiry expiry{.keep_last = execute.keep_last};
  if (execute.arguments.size() == 2) {
    expiry.between = {time(0), time(1)};
  } else if (execute.arguments.size() == 1) {
    expiry.ids = IdsAmong(*plan::BindConstant(analyzer, *execute.arguments[0], "EXPIRE_SNAPSHOTS"));
    expiry.older_than = expiry.ids.empty() ? std::optional(time(0)) : std::nullopt;
  }
  return expiry;
}

}  // namespace

// It runs in the statement, whose rights it thereby keeps, with or without AND WAIT.
void Run(Statement& statement, const ast::AlterTable& alter, const ast::alter::Compact& compact) {
  Compaction record{.kind = CompactionKindNamed(compact.kind),
                    .state = CompactionState::kSucceeded};
  if (!CompactionProperties(compact.properties).empty()) {
    throw Error(ErrorCode::kInvalid, "an Iceberg table is compacted with its own properties",
                "Set them with ALTER TABLE ... SET TBLPROPERTIES.");
  }
  statement.compactor().Finish();  // It would be at work on the same files.
  const Table table = statement.LockTable(alter.name, LockMode::kSnapshot);
  Publication publication(statement.tables);
  record.message = PlanCompaction(statement.tables, publication, table, record.kind,
                                  FilesOfPartitions(statement, table, {alter.partition}));
  publication.Commit();
  try {
    if (Compactions& compactions = statement.tables.transactions.compactions();
        !compactions.AreRunElsewhere()) {
      compactions.Request(table, record);
    }
  } catch (const Error& error) {
    statement.warnings.Add(
        fmt::format("It is done, but SHOW COMPACTIONS will not list it: {}.", error.what()));
  }
  statement.Inform(fmt::format("Compacted {}. {}", table.name.ToString(), record.message));
}

// The files go only once the commit is certain, and no query that could see them is running.
void RunExpiry(Statement& statement, const ast::TableName& name,
               const ast::alter::Execute& execute) {
  const Expiry expiry = ExpiryOf(statement, execute);
  statement.compactor().Finish();
  Table before;
  std::int64_t expired = 0;
  EditMetadata(statement, name, [&](MetadataCommit& commit) {
    before = commit.table();
    CheckMayClean(commit.version());
    for (const SnapshotId id : expiry.ids) {
      History(commit.metadata(), commit.version().table, {}).GetSnapshot({.id = id});
    }
    ExpireSnapshots(commit.metadata(), expiry);
    expired =
        std::ssize(commit.version().metadata->snapshots) - std::ssize(commit.metadata().snapshots);
  });
  Statistics deleted;
  try {
    const Table after = expired > 0 ? statement.LockTable(name, LockMode::kExclusive) : Table();
    if (after.id == before.id) {
      deleted = DeleteExpiredFiles(statement.tables, after, *VersionOf(before).metadata);
    }
  } catch (const Error& error) {
    statement.warnings.Add(
        fmt::format("The snapshots have expired, but not all their files were deleted: {}. EXECUTE "
                    "DELETE ORPHAN-FILES deletes the rest.",
                    error.what()));
  }
  statement.Inform(fmt::format("Expired {} of {}, and deleted {} ({}).",
                               Counted(expired, "snapshot"), before.name.ToString(),
                               Counted(deleted.files, "file"), FormatBytes(deleted.bytes)));
}

void RunOrphanDeletion(Statement& statement, const ast::TableName& name,
                       const ast::alter::Execute& execute) {
  plan::Analyzer analyzer(statement.planning);
  const std::int64_t older_than = execute.arguments.empty()
                                      ? NowMillis() - kUsualOrphanAge
                                      : plan::TimeArgument(analyzer, *execute.arguments[0]);
  statement.compactor().Finish();
  const Table table = statement.LockTable(name, LockMode::kExclusive);
  CheckMayWrite(table);
  CheckMayClean(VersionOf(table));
  const Statistics deleted = DeleteOrphans(statement.tables, table, older_than);
  statement.Inform(fmt::format("Deleted {} of {} ({}).", Counted(deleted.files, "orphan file"),
                               table.name.ToString(), FormatBytes(deleted.bytes)));
}

}  // namespace skep::iceberg
