#include "metastore/sql/sql_trash.h"

#include "base/process.h"
#include "base/transformed.h"
#include "metastore/sql/sql_history.h"
#include "metastore/sql/unheld_reads.h"

namespace skep {

std::vector<TrashEntry> SqlTrash::Select(const char* query,
                                         std::initializer_list<SqlParameter> parameters) {
  if (sql_.SchemaVersion() < kFirstSchemaWithUndo) {
    return {};
  }
  return Transformed(sql_.Query(query, parameters), [&](const SqlRow& row) {
    auto entry = records_.Load<TrashEntry>(row.Text(3));
    entry.table = TableId{row.Integer(0)};
    entry.time = row.Integer(1);
    entry.expires = row.Integer(2);
    return entry;
  });
}

std::vector<TrashEntry> SqlTrash::List() {
  return Select("SELECT table_id, made, expires, record FROM trash ORDER BY number", {});
}

std::vector<TrashEntry> SqlTrash::ListOf(TableId table) {
  return Select(
      "SELECT table_id, made, expires, record FROM trash WHERE table_id = $1 ORDER BY number",
      {Stored(table)});
}

std::vector<TrashEntry> SqlTrash::ListExpired() {
  return Select(
      "SELECT table_id, made, expires, record FROM trash WHERE expires <= $1 ORDER BY expires",
      {NowMillis()});
}

Dropped SqlTrash::Load(const std::string& id) {
  const auto rows = sql_.Query("SELECT dropped FROM trash WHERE token = $1", {id});
  if (rows.empty()) {
    throw Error(ErrorCode::kInvalid, "it has just been erased from the trash");
  }
  return records_.Load<Dropped>(rows[0].Text(0));
}

void SqlTrash::Write(Durability durability, const std::function<void()>& work) {
  try {
    sql_.Write(durability, work);
  } catch (const CannotWrite&) {
    const std::unique_ptr<SpaceLoan> loan = sql_.BorrowSpace();
    if (!loan) {
      throw;
    }
    sql_.Write(durability, work);
  }
}

bool SqlTrash::TryExpire(const TrashEntry& entry) {
  if (entry.expires == 0 || sql_.IsReadOnly()) {
    return !sql_.IsReadOnly();
  }
  bool is_free = false;
  Write(Durability::kDurable, [&] {
    const Lock lock{LockMode::kTidy,
                    SqlHistory(sql_, records_).NameOf(entry.table).value_or(entry.name)};
    is_free = sql_.Query(
                      "SELECT 1 FROM locks WHERE database = $1 AND table_name IN ($2, '') "
                      "AND mode IN ($3, $4) AND acquired IS NOT NULL",
                      {lock.table.database, lock.table.table, Stored(LockMode::kPast),
                       Stored(LockMode::kExclusive)})
                  .empty();
    if (is_free) {
      RecordInLockHistory(sql_, {&lock, 1});
      Expire(entry.id);
    }
  });
  return is_free;
}

void SqlTrash::Forget(const TrashEntry& entry) {
  Write(Durability::kOrdered, [&] {
    sql_.Query("DELETE FROM trash WHERE token = $1", {entry.id});
    if (entry.kind == TrashEntry::Kind::kTable) {
      SqlHistory(sql_, records_).Erase(entry.table);
    }
  });
}

void SqlTrash::Scrub() {
  // A lock on the whole table conflicts with all that one on its partition did.
  Write(Durability::kOrdered, [&] {
    sql_.Query("UPDATE lock_history SET partition_name = '' WHERE partition_name <> ''");
  });
  sql_.ShrinkLog();
}

// A statement that is finished long after its process died has its whole retention from then on.
void SqlTrash::Put(const PutTrash& change, std::int64_t now) {
  const TrashEntry& entry = *change.entry;
  sql_.Query(
      "INSERT INTO trash (token, kind, table_id, made, expires, record, dropped) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7)",
      {entry.id, Stored(entry.kind), Stored(entry.table), now,
       entry.expires == 0 ? 0 : entry.expires - entry.time + now, records_.Store(entry),
       change.dropped ? records_.Store(*change.dropped) : "{}"});
}

void SqlTrash::Expire(const std::string& id) {
  sql_.Query("UPDATE trash SET expires = 0 WHERE token = $1", {id});
}

}  // namespace skep
