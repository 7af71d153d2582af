#include "metastore/sql/sql_transactions.h"

#include <thread>

#include <fmt/format.h>

#include "metastore/sql/sql_transaction.h"
#include "skep/error.h"

namespace skep {
namespace {

// From columns in the order of TransactionInfo's members.
TransactionInfo InfoAt(const SqlRow& row, std::size_t first) {
  return {TxnId{row.Integer(first)}, row.Integer(first + 1) != 0, row.Integer(first + 2),
          row.Integer(first + 3),    row.Text(first + 4),         row.Text(first + 5),
          row.Integer(first + 6)};
}

// Ends a query on `transactions t` with the condition that t is not alive by being detached. The
// first parameter is the time.
std::string UnlessDetached(std::string_view query) {
  return fmt::format(
      "{} NOT EXISTS (SELECT 1 FROM transactions job WHERE job.id = t.parked_under "
      "AND (job.id <> t.id OR (job.aborted = 0 AND job.heartbeat + job.timeout >= $1))) "
      "ORDER BY id",
      query);
}

Error JobHasEnded(TxnId id) {
  return {ErrorCode::kAborted, fmt::format("the job of transaction {} has ended", Stored(id)),
          "If it was aborted or its lease ran out, it changed nothing and can be run again."};
}

}  // namespace

std::unique_ptr<Transaction> SqlTransactions::Begin(std::int64_t timeout_seconds) {
  return std::make_unique<SqlTransaction>(*this, timeout_seconds);
}

std::vector<std::unique_ptr<Transaction>> SqlTransactions::AdoptDead() {
  std::vector<std::unique_ptr<Transaction>> adopted;
  if (sql_.IsReadOnly()) {
    return adopted;
  }
  bool has_steps = false;
  static const std::string kList = UnlessDetached(
      "SELECT id, heartbeat + timeout, aborted + publishing FROM transactions t WHERE");
  static const std::string kRead =
      UnlessDetached("SELECT intent FROM transactions t WHERE id = $2 AND");
  for (const SqlRow& listed : sql_.Query(kList.c_str(), {sql_.Now()})) {
    const std::int64_t id = listed.Integer(0);
    std::unique_ptr<Claim> claim = sql_.TryClaim(id);
    if (!claim) {
      if (listed.Integer(1) < sql_.Now() && listed.Integer(2) == 0) {
        try {
          sql_.Write(Durability::kOrdered, [&] { TryAbort(id); });
        } catch (const CannotWrite&) {
          continue;  // A full disk must not fail a statement that the other may not be holding up.
        }
      }
      continue;
    }
    // Read again: its owner may have gone on, or ended or detached it, before letting go.
    const auto rows = sql_.Query(kRead.c_str(), {sql_.Now(), id});
    if (!rows.empty()) {
      auto intent =
          rows[0].IsNull(0) ? std::nullopt : std::optional(records_.Load<Intent>(rows[0].Text(0)));
      has_steps = has_steps || IsPublishing(intent);
      adopted.push_back(
          std::make_unique<SqlTransaction>(*this, id, std::move(claim), std::move(intent)));
    }
  }
  if (has_steps) {
    sql_.OutwaitLostClaims();
  }
  return adopted;
}

void SqlTransactions::Abort(TxnId id) {
  bool aborted = false;
  if (sql_.Exists()) {
    sql_.Write(Durability::kDurable, [&] { aborted = TryAbort(Stored(id)); });
  }
  if (!aborted) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("transaction {} is not open, or is already committing", Stored(id)),
                "SHOW TRANSACTIONS lists those that are open.");
  }
}

void SqlTransactions::Renew(TxnId id) {
  sql_.Write(Durability::kOrdered, [&] {
    if (sql_.Query("UPDATE transactions SET heartbeat = $2 "
                   "WHERE id = $1 AND parked_under = id AND aborted = 0 RETURNING id",
                   {Stored(id), sql_.Now()})
            .empty()) {
      throw JobHasEnded(id);
    }
  });
}

std::unique_ptr<Transaction> SqlTransactions::Resume(TxnId id) {
  // Another may hold the claim for a moment, to see whether the transaction is dead.
  std::unique_ptr<Claim> claim;
  const std::string awaited = fmt::format("for transaction {}", Stored(id));
  BusyWait::Wait wait(sql_.busy_wait(), awaited);
  for (Renew(id); !(claim = sql_.TryClaim(Stored(id))); Renew(id)) {
    wait.GoOnOrThrow();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  Renew(id);
  sql_.Write(Durability::kOrdered, [&] {
    sql_.Query("UPDATE transactions SET parked_under = 0 WHERE id = $1", {Stored(id)});
  });
  auto resumed =
      std::make_unique<SqlTransaction>(*this, Stored(id), std::move(claim), std::nullopt);
  resumed->RecallWrites();
  return resumed;
}

bool SqlTransactions::TryAbort(std::int64_t id) {
  const auto rows = sql_.Query(
      "UPDATE transactions SET aborted = 1 WHERE id = $1 AND publishing = 0 RETURNING id", {id});
  if (!rows.empty()) {
    Release(id);
  }
  return !rows.empty();
}

void SqlTransactions::Release(std::int64_t id, bool owner_died) {
  sql_.Query("DELETE FROM locks WHERE transaction_id = $1", {id});
  sql_.Query("DELETE FROM snapshots WHERE transaction_id = $1", {id});
  sql_.Query("UPDATE writes SET aborted = 1 WHERE transaction_id = $1", {id});
  compactions_.Abandon(id, /*request_again=*/owner_died);
}

std::vector<TransactionInfo> SqlTransactions::List() {
  std::vector<TransactionInfo> transactions;
  for (const SqlRow& row : sql_.Query(
           "SELECT id, aborted, started, heartbeat, user_name, host, process FROM transactions "
           "UNION ALL SELECT transaction_id, 1, min(started), max(started), user_name, host, 0 "
           "FROM writes WHERE transaction_id IS NOT NULL "
           "AND transaction_id NOT IN (SELECT id FROM transactions) "
           "GROUP BY transaction_id, user_name, host "
           "ORDER BY 1")) {
    transactions.push_back(InfoAt(row, 0));
  }
  return transactions;
}

std::vector<LockInfo> SqlTransactions::ListLocks() {
  std::vector<LockInfo> locks;
  for (const SqlRow& row : sql_.Query(
           "SELECT l.id, mode, database, table_name, partition_name, acquired, t.id, aborted, "
           "started, heartbeat, user_name, host, process "
           "FROM locks l JOIN transactions t ON t.id = transaction_id ORDER BY t.id, l.id")) {
    locks.push_back(
        {row.Integer(0),
         {static_cast<LockMode>(row.Integer(1)), {row.Text(2), row.Text(3)}, row.Text(4)},
         row.OptionalInteger(5),
         InfoAt(row, 6)});
  }
  return locks;
}

acid::Snapshot ReadCurrentWrites(SqlDatabase& sql, TableId table) {
  acid::Snapshot snapshot;
  for (const SqlRow& row : sql.Query("SELECT high_water, write_id, aborted FROM tables t "
                                     "LEFT JOIN writes ON table_id = t.id WHERE t.id = $1",
                                     {Stored(table)})) {
    snapshot.high_water = acid::WriteId{row.Integer(0)};
    if (!row.IsNull(1)) {
      (row.Integer(2) != 0 ? snapshot.aborted : snapshot.open)
          .insert(acid::WriteId{row.Integer(1)});
    }
  }
  return snapshot;
}

std::vector<AbortedWrite> SqlTransactions::AbortedWrites(TableId table) {
  std::vector<AbortedWrite> writes;
  for (const SqlRow& row : sql_.Query("SELECT write_id, transaction_id, direct FROM writes WHERE "
                                      "table_id = $1 AND aborted = 1",
                                      {Stored(table)})) {
    writes.push_back({acid::WriteId{row.Integer(0)}, row.IsNull(1) || row.Integer(2) != 0});
  }
  return writes;
}

}  // namespace skep
