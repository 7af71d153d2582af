#include "session/statement.h"

#include <map>

#include <fmt/format.h>

#include "base/process.h"
#include "layout/other_tables.h"
#include "layout/partition_key.h"
#include "plan/rewrites.h"
#include "plan/shared_source.h"
#include "table/heartbeat.h"
#include "table/locking.h"
#include "table/publication.h"

namespace skep {
namespace {

FunctionContext FunctionContextOf(const SessionState& state) {
  FunctionContext context{state.settings.Zone(), Int128{NowMillis()} * 1'000'000, state.database,
                          state.user, state.added_files};
  context.integers_are_seconds = state.settings.Flag("hive.int.timestamp.conversion.in.seconds");
  context.divides_as_decimals = state.settings.Text("hive.compat") != "0.12";
  if (const Confinement* confinement = state.confinement.get()) {
    context.require_reach = [confinement](const std::string& path) { confinement->Require(path); };
  }
  return context;
}

}  // namespace

Statement::Statement(SessionState& state, std::shared_ptr<StatementControl> statement_control,
                     std::unique_ptr<Transaction> resumed)
    : session(state),
      control(std::move(statement_control)),
      fs(*state.fs),
      transaction_(resumed ? std::move(resumed)
                           : state.temporary.transactions().Begin(
                                 state.settings.Number("hive.txn.timeout"))),
      heartbeat_(StartHeartbeat(*transaction_,
                                [this](const Error& reason) {
                                  control->cancellation.Request(reason);
                                  session.engine.Interrupt();
                                })),
      tables{state.warehouse,
             fs,
             state.temporary.catalog(),
             state.temporary.transactions(),
             *transaction_,
             state.settings,
             control->cancellation,
             warnings,
             [this](const std::string& text) { Note(text); },
             state.confinement.get(),
             state.unconfined_fs.get()},
      planning{tables.catalog, state.settings, FunctionContextOf(state),
               [this](const TableName& name) { return OpenForReading(name); },
               &state.user_functions} {}

Statement::~Statement() {
  heartbeat_ = {};
  transaction_.reset();
  for (std::string& warning : session.compactor.TakeWarnings()) {
    warnings.Add(std::move(warning));
  }
  for (const std::string& warning : warnings.Take()) {
    session.Tell(MessageKind::kWarning, warning);
  }
}

Table Statement::GetTable(const ast::TableName& name) const {
  return plan::At(name.position, [&] { return catalog().GetTable(planning.Qualify(name)); });
}

std::vector<Table> Statement::LockTables(std::span<const ast::TableName> names,
                                         const LocksFor& locks_for) {
  std::vector<Table> found;
  std::vector<Lock> locks;
  for (const ast::TableName& name : names) {
    RequireHiveTable(found.emplace_back(GetTable(name)));
    std::ranges::move(locks_for(found.back()), std::back_inserter(locks));
  }
  AcquireLocks(tables, locks);
  for (std::size_t i = 0; i < names.size(); ++i) {
    Table now = GetTable(names[i]);
    RequireHiveTable(now);
    if (now.partition_columns != found[i].partition_columns ||
        IsTransactional(now) != IsTransactional(found[i]) || now.foreign != found[i].foreign ||
        now.location != found[i].location) {
      throw Error(ErrorCode::kInvalid,
                  now.name.ToString() + " was redefined while this statement waited for it",
                  "Run the statement again.");
    }
    found[i] = std::move(now);
  }
  return found;
}

Table Statement::LockTable(const ast::TableName& name, const LocksFor& locks_for) {
  return std::move(LockTables({&name, 1}, locks_for)[0]);
}

Table Statement::LockTable(const ast::TableName& name, LockMode mode) {
  return LockTable(name, [&](const Table& table) { return std::vector{Lock{mode, table.name}}; });
}

Table Statement::OpenForReading(const TableName& name) {
  Table table = catalog().GetTable(name);
  RequireHiveTable(table);
  RefusePartitionProjection(table);
  if (!read_locked_.insert(name).second) {
    return table;
  }
  reading_ = true;
  // Either lock keeps the table from being converted, but it may have been just before.
  const auto mode_of = [](const Table& one) {
    return HasWriteIds(one) ? LockMode::kSnapshot : LockMode::kRead;
  };
  const LockMode mode = mode_of(table);
  AcquireLock(tables, {mode, name});
  table = catalog().GetTable(name);
  if (mode_of(table) != mode) {
    AcquireLock(tables, {mode_of(table), name});
  }
  return table;
}

void Statement::Optimize(const std::vector<plan::Query*>& queries, plan::Query* source) {
  std::vector<plan::Query*> all = queries;
  if (source != nullptr) {
    all.push_back(source);
  }
  std::set<TableId> transactional;
  for (const plan::Query* query : all) {
    plan::ForEachScan(*query->plan, [&](const plan::Scan& scan) {
      if (HasWriteIds(*scan.table)) {
        transactional.insert(scan.table->id);
      }
    });
  }
  // Before the partitions are listed, so that none that it can see is missed.
  if (!transactional.empty()) {
    reading_ = true;
    transaction_->TakeSnapshots(std::vector(transactional.begin(), transactional.end()));
  }
  if (source != nullptr) {
    *source = plan::PlanSharedSource(source->plan, queries);
    plan::OptimizeTogether(all, planning);
  } else {
    for (plan::Query* query : queries) {
      *query = plan::Optimize(std::move(*query), planning);
    }
  }
  NarrowReadLocks(all);
}

void Statement::NarrowReadLocks(const std::vector<plan::Query*>& queries) {
  std::map<TableName, std::set<std::string>> partitions;
  for (const plan::Query* query : queries) {
    plan::ForEachScan(*query->plan, [&](const plan::Scan& scan) {
      if (HasWriteIds(*scan.table)) {
        return;
      }
      std::set<std::string>& names = partitions[scan.table->name];
      for (const auto& partition : scan.partitions) {
        if (names.size() <= kMostPartitionLocks) {
          names.insert(CanonicalPartitionName(scan.table->partition_columns, partition->name));
        }
      }
    });
  }
  for (const auto& [table, names] : partitions) {
    if (names.size() <= kMostPartitionLocks && !names.contains("")) {
      transaction_->NarrowReadLock(table, std::vector(names.begin(), names.end()));
    }
  }
}

void Statement::EndReading() {
  if (std::exchange(reading_, false)) {
    transaction_->EndReading();
    read_locked_.clear();
  }
}

TxnId Statement::Park(const Parking& parking) {
  heartbeat_ = {};
  return transaction_->Park(parking);
}

void RequireTable(const Table& table, std::string_view action) {
  if (table.kind == TableKind::kView) {
    throw Error(ErrorCode::kWriteToView,
                fmt::format("cannot {} {}, which is a view", action, table.name.ToString()));
  }
}

}  // namespace skep
