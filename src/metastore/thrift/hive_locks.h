// One transaction's locks in a Hive metastore.
//
// They cover whole tables, since Hive tells partitions apart by their spelling, and they last until
// the transaction ends. A writer to a plain table holds it alone throughout, as in Hive. Writers to
// a transactional table share it, and Hive finds their conflicts when they commit.
#pragma once

#include <chrono>
#include <map>

#include "metastore/thrift/hive_catalog.h"
#include "metastore/transactions.h"

namespace skep::hms {

class HiveLocks {
 public:
  HiveLocks(Connection& connection, HiveCatalog& catalog)
      : connection_(connection), catalog_(catalog) {}

  // As Transaction::TryLock. Throws kLockTimeout if waiting would never end.
  std::optional<LockInfo> Try(std::int64_t transaction, std::span<const Lock> locks);
  // The tables and databases that it holds for more than reading.
  std::vector<TableName> Changeable() const;
  bool HoldsAny() const;
  bool HoldsAlone(const TableName& table) const;
  // For when the transaction has ended.
  void Forget();

 private:
  // Each covers those before it.
  enum class Strength { kNone, kRead, kWrite, kExclusive };

  Strength Needed(const Lock& lock);
  void Request(std::int64_t transaction, std::span<const Lock> locks);
  LockInfo FindBlocker(std::int64_t transaction, const Lock& wanted);

  Connection& connection_;
  HiveCatalog& catalog_;
  std::map<TableName, Strength> held_;
  std::map<TableName, Strength> requested_;
  TLockResponse response_;
  std::chrono::milliseconds pause_{0};
};

LockInfo ReadLock(const TLockInfo& wire);

}  // namespace skep::hms
