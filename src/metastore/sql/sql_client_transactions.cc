#include "metastore/sql/sql_client_transactions.h"

namespace skep {

std::unique_ptr<Transaction> SqlClientTransactions::Open(const std::string& user,
                                                         const std::string& host,
                                                         std::int64_t timeout_seconds) {
  std::unique_ptr<Transaction> transaction = transactions_.Begin(timeout_seconds);
  transaction->RecordIntent(std::nullopt, /*durable=*/false);  // Gives it a row.
  sql_.Write(Durability::kOrdered, [&] {
    sql_.Query("UPDATE transactions SET user_name = $2, host = $3, process = 0 WHERE id = $1",
               {Stored(transaction->id()), user, host});
  });
  return transaction;
}

acid::WriteId SqlClientTransactions::WriteIdFor(Transaction& transaction, TableId table) {
  const acid::WriteId write = transaction.WriteIdFor(table);
  sql_.Write(Durability::kDurable, [&] {
    sql_.Query(
        "UPDATE writes SET direct = 1, (user_name, host) = "
        "(SELECT t.user_name, t.host FROM transactions t WHERE t.id = writes.transaction_id) "
        "WHERE table_id = $1 AND write_id = $2",
        {Stored(table), Stored(write)});
    sql_.Query("INSERT INTO fingerprints VALUES ($1, $2, 0, 0, 0) ON CONFLICT DO NOTHING",
               {Stored(table), kWrittenByOthers});
  });
  return write;
}

acid::ValidTransactions SqlClientTransactions::ListTransactions() {
  // The only way to learn the highest id that both databases share is to take the next one.
  const std::unique_ptr<Transaction> probe = transactions_.Begin(INT32_MAX);
  probe->RecordIntent(std::nullopt, /*durable=*/false);
  acid::ValidTransactions list{Stored(probe->id())};
  // One that has committed keeps its row while it cleans up. The last part leaves no gap between
  // the probe and this query, in which a commit could be seen and an earlier one missed.
  for (const SqlRow& row : sql_.Query(
           "SELECT id, aborted FROM transactions WHERE id <> $1 "
           "AND NOT EXISTS (SELECT 1 FROM commits WHERE transaction_id = transactions.id) "
           "UNION SELECT transaction_id, 1 FROM writes WHERE aborted = 1 AND transaction_id > 0 "
           "UNION SELECT transaction_id, 2 FROM commits WHERE transaction_id > $1",
           {list.high_water})) {
    const std::int64_t id = row.Integer(0);
    if (row.Integer(1) == 2) {
      list.high_water = std::max(list.high_water, id);
    } else {
      (row.Integer(1) == 1 ? list.aborted : list.open).insert(id);
    }
  }
  std::erase_if(list.open,
                [&](std::int64_t id) { return id > list.high_water || list.aborted.contains(id); });
  std::erase_if(list.aborted, [&](std::int64_t id) { return id > list.high_water; });
  return list;
}

acid::Snapshot SqlClientTransactions::WritesSeenBy(const acid::ValidTransactions& transactions,
                                                   TableId table) {
  enum Row : std::int64_t { kOpen = 0, kAborted = 1, kCommitted = 2, kHighWater = 3 };
  acid::Snapshot writes;
  std::set<acid::WriteId> later;
  for (const SqlRow& row : sql_.Query(
           "SELECT aborted, write_id, coalesce(transaction_id, 0) FROM writes WHERE table_id = $1 "
           "UNION ALL SELECT 2, write_id, transaction_id FROM commits "
           "WHERE table_id = $1 AND newest > $2 "
           "UNION ALL SELECT 3, high_water, 0 FROM tables WHERE id = $1",
           {Stored(table), transactions.Settled()})) {
    const acid::WriteId write{row.Integer(1)};
    if (row.Integer(0) == kHighWater) {
      writes.high_water = write;
    } else if (row.Integer(0) == kAborted) {
      writes.aborted.insert(write);
    } else if (row.Integer(0) == kOpen || !transactions.Sees(row.Integer(2))) {
      writes.open.insert(write);
      if (row.Integer(2) > transactions.high_water) {
        later.insert(write);
      }
    }
  }
  while (later.contains(writes.high_water)) {
    writes.open.erase(std::exchange(writes.high_water, writes.high_water - 1));
  }
  return writes;
}

bool SqlClientTransactions::HasCommitted(TxnId id) {
  return !sql_.Query("SELECT 1 FROM commits WHERE transaction_id = $1", {Stored(id)}).empty();
}

std::set<std::string> SqlClientTransactions::UpdatedSince(TxnId id, TableId table) {
  std::set<std::string> partitions;
  for (const SqlRow& row :
       sql_.Query("SELECT partition_name FROM last_updates JOIN commits USING (table_id, write_id) "
                  "WHERE table_id = $1 AND newest >= $2",
                  {Stored(table), Stored(id)})) {
    partitions.insert(row.Text(0));
  }
  return partitions;
}

TxnId SqlClientTransactions::LatestWriterSince(TxnId id, TableId table) {
  const auto rows =
      sql_.Query("SELECT max(transaction_id) FROM commits WHERE table_id = $1 AND newest >= $2",
                 {Stored(table), Stored(id)});
  return TxnId{rows.empty() ? 0 : rows[0].OptionalInteger(0).value_or(0)};
}

void RecordCommit(SqlDatabase& sql, std::int64_t table_id, acid::WriteId write) {
  // For clients that ask for a snapshot outside any transaction.
  constexpr std::int64_t kSpareTransactions = 1000;
  sql.Query(
      "DELETE FROM commits WHERE table_id = $1 "
      "AND newest < (SELECT min(id) FROM transactions) - $2",
      {table_id, kSpareTransactions});
  sql.Query(
      "INSERT INTO commits SELECT table_id, (SELECT max(id) FROM transactions), write_id, "
      "transaction_id FROM writes WHERE table_id = $1 AND write_id = $2 AND transaction_id > 0",
      {table_id, Stored(write)});
}

}  // namespace skep
