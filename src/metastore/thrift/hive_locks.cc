#include "metastore/thrift/hive_locks.h"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include "metastore/thrift/agent.h"
#include "metastore/thrift/descriptions.h"
#include "metastore/thrift/transaction_calls.h"
#include "model/capabilities.h"

namespace skep::hms {
namespace {

// Null if the transaction does not wait, or Hive does not say for whom.
const TLockInfo* BlockerOf(const std::vector<TLockInfo>& locks, std::int64_t transaction) {
  for (const TLockInfo& lock : locks) {
    if (lock.txnid == transaction && lock.state == TLockState::WAITING) {
      const auto blocker = std::ranges::find_if(locks, [&](const TLockInfo& other) {
        return other.lockid == lock.blockedByExtId && other.lockIdInternal == lock.blockedByIntId;
      });
      if (blocker != locks.end()) {
        return &*blocker;
      }
    }
  }
  return nullptr;
}

// Hive asks for all of a statement's locks at once, and so looks for no deadlocks. Skep learns of
// its tables one by one. In a circle, the youngest that holds something gives way.
bool MustGiveWay(const std::vector<TLockInfo>& locks, std::int64_t transaction) {
  const auto holds = [&](std::int64_t one) {
    return std::ranges::any_of(locks, [&](const TLockInfo& lock) {
      return lock.txnid == one && lock.state == TLockState::ACQUIRED;
    });
  };
  std::int64_t next = transaction;
  for (std::size_t steps = 0; steps < locks.size(); ++steps) {
    const TLockInfo* blocker = BlockerOf(locks, next);
    next = blocker != nullptr ? blocker->txnid : 0;
    if (next == 0 || (next > transaction && holds(next))) {
      return false;
    }
    if (next == transaction) {
      return holds(transaction);
    }
  }
  return false;
}

}  // namespace

LockInfo ReadLock(const TLockInfo& wire) {
  const LockMode mode = wire.type == TLockType::SHARED_READ    ? LockMode::kRead
                        : wire.type == TLockType::SHARED_WRITE ? LockMode::kAppend
                        : wire.type == TLockType::EXCL_WRITE   ? LockMode::kOverwrite
                                                               : LockMode::kExclusive;
  return {wire.lockid,
          {mode, {wire.dbname, wire.tablename}, wire.partname},
          wire.state == TLockState::ACQUIRED ? std::optional(wire.acquiredat) : std::nullopt,
          {.id = TxnId{wire.txnid},
           .heartbeat = wire.lastheartbeat,
           .user = wire.user,
           .host = wire.hostname,
           .process = ProcessOfAgent(wire.agentInfo)}};
}

HiveLocks::Strength HiveLocks::Needed(const Lock& lock) {
  // Any lock of Hive's would hold up other engines' commits, which need an exclusive one.
  if (catalog_.HasOwnMetadata(lock.table)) {
    return lock.mode == LockMode::kPublish || lock.mode == LockMode::kExclusive
               ? Strength::kExclusive
               : Strength::kNone;
  }
  if (lock.IsForReading()) {
    return Strength::kRead;
  }
  if (lock.mode != LockMode::kAppend && lock.mode != LockMode::kPublish) {
    return Strength::kExclusive;
  }
  if (held_[lock.table] >= Strength::kWrite) {
    return held_[lock.table];
  }
  const std::optional<TTable> table = catalog_.FetchTable(lock.table);
  return table && CapabilitiesOf(ReadTable(*table)).has_snapshots ? Strength::kWrite
                                                                  : Strength::kExclusive;
}

void HiveLocks::Request(std::int64_t transaction, std::span<const Lock> locks) {
  std::map<TableName, Strength> wanted;
  std::set<std::pair<TableName, LockMode>> seen;
  for (const Lock& lock : locks) {
    if (seen.emplace(lock.table, lock.mode).second) {
      if (const Strength needed = Needed(lock); needed > held_[lock.table]) {
        wanted[lock.table] = std::max(wanted[lock.table], needed);
      }
    }
  }
  std::vector<TLockComponent> components;
  for (const auto& [name, strength] : wanted) {
    if (strength == Strength::kExclusive) {
      components.push_back(LockOn(name, TLockType::EXCLUSIVE, TOperation::NO_TXN));
    } else if (strength == Strength::kRead) {
      components.push_back(LockOn(name, TLockType::SHARED_READ, TOperation::SELECT));
    } else {
      // What it writes is declared later, once that is known.
      components.push_back(LockOn(name, TLockType::SHARED_READ, TOperation::INSERT));
      components.back().isTransactional = true;
      components.back().isDynamicPartitionWrite = true;
    }
  }
  response_.state = TLockState::ACQUIRED;
  if (!components.empty()) {
    response_ = RequestLocks(connection_, transaction, std::move(components));
  }
  requested_ = std::move(wanted);
  pause_ = {};
}

std::optional<LockInfo> HiveLocks::Try(std::int64_t transaction, std::span<const Lock> locks) {
  if (requested_.empty()) {
    Request(transaction, locks);
  } else {
    // Each look costs Hive several queries.
    constexpr std::chrono::milliseconds kLongestPause{500};
    std::this_thread::sleep_for(pause_);
    pause_ = std::min(pause_ * 2 + std::chrono::milliseconds(5), kLongestPause);
    response_ = connection_.Call<TLockResponse>("check_lock", Wrap(response_.lockid));
  }
  if (response_.state == TLockState::WAITING) {
    return FindBlocker(transaction, locks.front());
  }
  if (response_.state != TLockState::ACQUIRED) {
    throw Error(ErrorCode::kLockTimeout,
                "the metastore refused a lock on " + locks.front().Describe());
  }
  for (const auto& [name, strength] : std::exchange(requested_, {})) {
    held_[name] = strength;
  }
  return std::nullopt;
}

LockInfo HiveLocks::FindBlocker(std::int64_t transaction, const Lock& wanted) {
  const std::vector<TLockInfo> locks = FetchLocks(connection_);
  const TLockInfo* blocker = BlockerOf(locks, transaction);
  if (blocker == nullptr) {
    return {.lock = wanted, .owner = {.user = "another user", .host = "another host"}};
  }
  const LockInfo info = ReadLock(*blocker);
  if (blocker->txnid != 0 && IsDeadAgent(blocker->agentInfo)) {
    AbortIfOpen(connection_, blocker->txnid);
  } else if (MustGiveWay(locks, transaction)) {
    throw Error(ErrorCode::kLockTimeout,
                fmt::format("deadlock: {} is locked by {}, which waits for this statement",
                            info.lock.Describe(), info.owner.Describe()),
                "This statement changed nothing. Run it again.");
  }
  return info;
}

std::vector<TableName> HiveLocks::Changeable() const {
  std::vector<TableName> tables;
  for (const auto& [name, strength] : held_) {
    if (strength > Strength::kRead) {
      tables.push_back(name);
    }
  }
  return tables;
}

bool HiveLocks::HoldsAny() const {
  return std::ranges::any_of(held_, [](const auto& one) { return one.second != Strength::kNone; });
}

bool HiveLocks::HoldsAlone(const TableName& table) const {
  const auto found = held_.find(table);
  return found != held_.end() && found->second == Strength::kExclusive;
}

void HiveLocks::Forget() {
  held_.clear();
  requested_.clear();
}

}  // namespace skep::hms
