#include "metastore/sql/unheld_reads.h"

#include <algorithm>

#include "skep/error.h"

namespace skep {
namespace {

constexpr std::int64_t kFirstSchemaWithHistory = 2;
constexpr std::int64_t kHistoryLength = 10'000;

std::int64_t LastHistoryEntry(SqlDatabase& sql) {
  return sql.Query("SELECT coalesce(max(number), 0) FROM lock_history").at(0).Integer(0);
}

Error ReadWasOvertaken(const std::string& change) {
  return {ErrorCode::kSnapshotTooOld, change + " while the query was reading",
          "Run the query again. It could hold no lock, since it may not write to the metastore or "
          "the disk is full."};
}

}  // namespace

void RecordInLockHistory(SqlDatabase& sql, std::span<const Lock> granted) {
  std::vector<const Lock*> entries;
  for (const Lock& lock : granted) {
    if (Conflict(lock, {LockMode::kRead, lock.table}) || lock.mode == LockMode::kTidy) {
      entries.push_back(&lock);
    }
  }
  if (entries.empty()) {
    return;
  }
  // The numbers leave no gaps, so a reader can tell if it has missed any.
  const std::int64_t last = LastHistoryEntry(sql);
  sql.ExecuteEach("INSERT INTO lock_history VALUES ($1, $2, $3, $4, $5)", entries.size(),
                  [&](std::size_t i, std::vector<SqlParameter>& parameters) {
                    const Lock& lock = *entries[i];
                    parameters = {last + 1 + static_cast<std::int64_t>(i), lock.table.database,
                                  lock.table.table, lock.partition, Stored(lock.mode)};
                  });
  if (last > kHistoryLength) {
    sql.Query("DELETE FROM lock_history WHERE number <= $1", {last - kHistoryLength});
  }
}

void UnheldReads::CatchUp() {
  // The first writer to come will bring the schema up to date, and start the history.
  if (sql_.SchemaVersion() < kFirstSchemaWithHistory) {
    return;
  }
  if (locks_.empty()) {
    last_entry_ = LastHistoryEntry(sql_);
    return;
  }
  for (const SqlRow& row :
       sql_.Query("SELECT number, mode, database, table_name, partition_name FROM lock_history "
                  "WHERE number > $1 ORDER BY number",
                  {last_entry_})) {
    if (row.Integer(0) != last_entry_ + 1) {
      throw ReadWasOvertaken("the warehouse was changed many times");
    }
    const Lock granted{
        static_cast<LockMode>(row.Integer(1)), {row.Text(2), row.Text(3)}, row.Text(4)};
    if (std::ranges::any_of(locks_, [&](const Lock& lock) { return Conflict(lock, granted); })) {
      throw ReadWasOvertaken(granted.Describe() + " was changed");
    }
    ++last_entry_;
  }
}

void UnheldReads::Add(std::span<const Lock> locks) {
  locks_.insert(locks_.end(), locks.begin(), locks.end());
}

bool UnheldReads::Narrow(const TableName& table, std::span<const std::string> partitions) {
  const auto is_wide = [&](const Lock& lock) {
    return lock.mode == LockMode::kRead && lock.table == table;
  };
  if (std::ranges::none_of(locks_, is_wide)) {
    return false;
  }
  CatchUp();  // The choice of partitions depended on the whole table.
  std::erase_if(locks_, is_wide);
  for (const std::string& partition : partitions) {
    locks_.push_back({LockMode::kRead, table, partition});
  }
  return true;
}

void UnheldReads::Confirm() {
  if (!locks_.empty()) {
    CatchUp();
  }
  // Nothing has held the cleaner back.
  for (const auto& [table, clock] : clocks_) {
    if (!sql_.Query("SELECT 1 FROM tables WHERE id = $1 AND clock > $2", {Stored(table), clock})
             .empty()) {
      throw ReadWasOvertaken("a table was compacted");
    }
  }
}

void UnheldReads::Clear() {
  locks_.clear();
  clocks_.clear();
}

}  // namespace skep
