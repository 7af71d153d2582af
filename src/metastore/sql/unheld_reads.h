// Reading without locks, for one who cannot write to the metastore.
//
// Every lock that keeps readers out is entered in a history as it is granted. A reader notes how
// far the history goes, and then waits until no such lock stands in its way. As long as no later
// entry conflicts with the locks that it would have held, it has seen just what it would have seen
// with them.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "metastore/locks.h"
#include "metastore/sql/sql_database.h"

namespace skep {

// Only inside the SqlDatabase::Write that grants the locks.
void RecordInLockHistory(SqlDatabase& sql, std::span<const Lock> granted);

// The locks and snapshots that one transaction would have held.
class UnheldReads {
 public:
  explicit UnheldReads(SqlDatabase& sql) : sql_(sql) {}

  // Must come before the search for locks that are in the way, and Add after it.
  void CatchUp();
  void Add(std::span<const Lock> locks);
  // `clock` counts the table's compactions.
  void AddSnapshot(TableId table, std::int64_t clock) { clocks_[table] = clock; }
  // As Transaction::NarrowReadLock. False if it has no such lock.
  bool Narrow(const TableName& table, std::span<const std::string> partitions);

  // Throws kSnapshotTooOld unless all that has been read so far is of one state.
  void Confirm();
  void Clear();

 private:
  SqlDatabase& sql_;
  std::vector<Lock> locks_;
  std::map<TableId, std::int64_t> clocks_;
  std::int64_t last_entry_ = 0;  // The history has been checked up to here.
};

}  // namespace skep
