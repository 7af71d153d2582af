#include "server/metastore/client_locks.h"

#include <algorithm>

#include "base/strings.h"
#include "model/capabilities.h"
#include "server/metastore/partition_lookup.h"
#include "table/commit/locking.h"
#include "table/commit/publication.h"

namespace skep::hms {
namespace {

bool MayUpdate(const TLockComponent& component) {
  const TOperation::type operation = component.operationType;
  return operation == TOperation::UPDATE || operation == TOperation::DELETE ||
         (operation == TOperation::UNSET && component.type != TLockType::SHARED_READ);
}

// Trino, and Hive when it inserts, write under SHARED_READ, so the operation counts too.
LockMode ModeFor(const TLockComponent& component, const Table& table) {
  if (component.type == TLockType::EXCLUSIVE) {
    // Iceberg's writers take it just to commit, which need not wait for queries or other writes.
    return CapabilitiesOf(table).has_own_metadata ? LockMode::kPublish : LockMode::kExclusive;
  }
  if (component.type == TLockType::EXCL_WRITE) {
    return LockMode::kOverwrite;
  }
  if (component.type == TLockType::SHARED_WRITE || component.operationType == TOperation::INSERT ||
      MayUpdate(component)) {
    return LockMode::kAppend;
  }
  return CapabilitiesOf(table).has_snapshots ? LockMode::kListing : LockMode::kRead;
}

// "" for the whole table, and for anything that is not plainly one partition.
std::string PartitionFor(const TLockComponent& component, const Table& table) {
  const bool is_one = table.IsPartitioned() && !component.partitionname.empty() &&
                      Split(component.partitionname, '/').size() == table.partition_columns.size();
  return is_one ? CheckedPartitionName(table, component.partitionname) : "";
}

TLockType::type TypeFor(LockMode mode) {
  if (Lock{mode}.IsForReading()) {
    return TLockType::SHARED_READ;
  }
  // Hive 3 has no EXCL_WRITE, and its client cannot read a list that holds one.
  return mode == LockMode::kAppend ? TLockType::SHARED_WRITE : TLockType::EXCLUSIVE;
}

}  // namespace

void WantLocks(MetastoreCall& call, ClientTransaction& client,
               const std::vector<TLockComponent>& components) {
  std::map<TableName, Table> tables;
  std::map<std::pair<TableName, LockMode>, Strings> partitions;
  for (const TLockComponent& component : components) {
    const TableName name = TableNameOf(component.dbname, component.tablename);
    // Any lock on a table already keeps its database from being dropped.
    if (name.table.empty() && component.type != TLockType::EXCLUSIVE) {
      continue;
    }
    if (!tables.contains(name)) {
      tables.emplace(name, call.catalog().FindTable(name).value_or(Table{.name = name}));
    }
    const Table& table = tables.at(name);
    const LockMode mode = ModeFor(component, table);
    const std::string partition = PartitionFor(component, table);
    partitions[{name, mode}].push_back(partition);
    if (mode == LockMode::kExclusive) {
      client.exclusive.insert(name);
    }
    if (!Lock{mode}.IsForReading()) {
      client.written.insert(name);
    }
    if (MayUpdate(component) && CapabilitiesOf(table).has_snapshots) {
      client.updating[name].insert(partition);
      partitions[{name, LockMode::kListing}].push_back(partition);  // It reads what it changes.
    }
  }
  for (const auto& [subject, names] : partitions) {
    std::ranges::move(PartitionLocks(subject.second, tables.at(subject.first), names),
                      std::back_inserter(client.wanted));
  }
}

bool TryWantedLocks(MetastoreCall& call, ClientTransaction& client) {
  if (client.wanted.empty()) {
    return true;
  }
  while (const std::optional<LockInfo> blocker = client.transaction->TryLock(client.wanted)) {
    if (!FinishDeadTransactions(call.statement().tables, blocker->owner.id)) {
      return false;
    }
  }
  std::set<TableName> names;
  for (const Lock& lock : std::exchange(client.wanted, {})) {
    if (lock.mode == LockMode::kListing) {
      names.insert(lock.table);
    }
  }
  std::vector<TableId> newly_read;
  for (const TableName& name : names) {
    if (const auto table = call.catalog().FindTable(name);
        table && client.read.insert(table->id).second) {
      newly_read.push_back(table->id);
    }
  }
  if (!newly_read.empty()) {
    client.transaction->TakeSnapshots(newly_read);
  }
  return true;
}

std::vector<TLockInfo> ShowLocks(MetastoreCall& call, const TShowLocksRequest& request) {
  const TableName subject = TableNameOf(request.dbname, request.tablename);
  const auto fits = [](const std::string& wanted, const std::string& found) {
    return wanted.empty() || wanted == found;
  };
  const std::vector<LockInfo> locks = call.session().metastore->transactions().ListLocks();
  std::vector<TLockInfo> shown;
  for (const LockInfo& info : locks) {
    const Lock& lock = info.lock;
    const auto id = static_cast<std::int64_t>(info.owner.id);
    if (!fits(subject.database, lock.table.database) || !fits(subject.table, lock.table.table) ||
        !fits(request.partname, lock.partition) || (request.txnid > 0 && request.txnid != id)) {
      continue;
    }
    const auto client = call.transactions().Find(info.owner.id);
    TLockInfo& wire = shown.emplace_back();
    wire.lockid = id;
    wire.lockIdInternal = info.id;
    wire.txnid = client && client->purpose == OpenTransactions::Purpose::kLock ? 0 : id;
    wire.dbname = lock.table.database;
    wire.tablename = lock.table.table;
    wire.__isset.tablename = !lock.table.table.empty();
    wire.partname = lock.partition;
    wire.__isset.partname = !lock.partition.empty();
    wire.type = TypeFor(lock.mode);
    wire.state = info.acquired ? TLockState::ACQUIRED : TLockState::WAITING;
    wire.lastheartbeat = info.owner.heartbeat;
    wire.user = info.owner.user;
    wire.hostname = info.owner.host;
    wire.agentInfo = client ? client->agent : "skep process " + std::to_string(info.owner.process);
    if (info.acquired) {
      wire.__set_acquiredat(*info.acquired);
    } else if (const LockInfo* blocker = FindBlockerAmong(locks, info)) {
      wire.__set_blockedByExtId(static_cast<std::int64_t>(blocker->owner.id));
      wire.__set_blockedByIntId(blocker->id);
    }
  }
  return shown;
}

}  // namespace skep::hms
