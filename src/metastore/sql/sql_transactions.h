// Transactions, locks and write ids, kept in an SQL database.
#pragma once

#include "metastore/sql/sql_catalog.h"
#include "metastore/sql/sql_compactions.h"
#include "metastore/sql/sql_history.h"
#include "metastore/sql/sql_trash.h"
#include "metastore/transactions.h"

namespace skep {

acid::Snapshot ReadCurrentWrites(SqlDatabase& sql, TableId table);

// A transaction is a row, and is alive while someone holds the claim on its id, or while it is
// detached: under its own id until its lease ends, or under its job's until that row is gone.
class SqlTransactions final : public Transactions {
 public:
  SqlTransactions(SqlDatabase& database, const Records& records, SqlCatalog& catalog)
      : sql_(database),
        records_(records),
        catalog_(catalog),
        compactions_(database, records),
        history_(database, records),
        trash_(database, records) {}

  std::unique_ptr<Transaction> Begin(std::int64_t timeout_seconds) override;
  std::vector<std::unique_ptr<Transaction>> AdoptDead() override;
  void Abort(TxnId id) override;
  void Renew(TxnId id) override;
  std::unique_ptr<Transaction> Resume(TxnId id) override;
  std::vector<TransactionInfo> List() override;
  std::vector<LockInfo> ListLocks() override;
  acid::Snapshot CurrentWrites(TableId table) override { return ReadCurrentWrites(sql_, table); }
  std::vector<AbortedWrite> AbortedWrites(TableId table) override;
  Compactions& compactions() override { return compactions_; }
  Trash& trash() override { return trash_; }
  History* history() override { return &history_; }

  // See ClientTransactions.
  void PassClientLocks() { passes_clients_ = true; }

 private:
  friend class SqlTransaction;

  // These two only inside SqlDatabase::Write.
  // Ends all that the transaction holds or has left open.
  void Release(std::int64_t id, bool owner_died = false);
  bool TryAbort(std::int64_t id);

  SqlDatabase& sql_;
  const Records& records_;
  SqlCatalog& catalog_;
  SqlCompactions compactions_;
  SqlHistory history_;
  SqlTrash trash_;
  bool passes_clients_ = false;
};

}  // namespace skep
