// The transactions of the metastore server's clients, kept in an SQL database.
#pragma once

#include "metastore/client_transactions.h"
#include "metastore/sql/sql_transactions.h"

namespace skep {

class SqlClientTransactions final : public ClientTransactions {
 public:
  SqlClientTransactions(SqlDatabase& database, SqlTransactions& transactions)
      : sql_(database), transactions_(transactions) {}

  std::unique_ptr<Transaction> Open(const std::string& user, const std::string& host,
                                    std::int64_t timeout_seconds) override;
  acid::WriteId WriteIdFor(Transaction& transaction, TableId table) override;
  acid::ValidTransactions ListTransactions() override;
  acid::Snapshot WritesSeenBy(const acid::ValidTransactions& transactions, TableId table) override;
  bool HasCommitted(TxnId id) override;
  std::set<std::string> UpdatedSince(TxnId id, TableId table) override;
  TxnId LatestWriterSince(TxnId id, TableId table) override;
  void PassClientLocks() override { transactions_.PassClientLocks(); }

 private:
  SqlDatabase& sql_;
  SqlTransactions& transactions_;
};

// Only inside SqlDatabase::Write, and before the write's own row is deleted.
void RecordCommit(SqlDatabase& sql, std::int64_t table_id, acid::WriteId write);

}  // namespace skep
