// What other engines need of Skep's transactions, when they reach them through the metastore
// server. They put files straight into tables, and name a snapshot by the transactions that it
// sees.
#pragma once

#include "metastore/transactions.h"

namespace skep {

class ClientTransactions {
 public:
  virtual ~ClientTransactions() = default;

  // It has an id at once. Its owner has no process.
  virtual std::unique_ptr<Transaction> Open(const std::string& user, const std::string& host,
                                            std::int64_t timeout_seconds) = 0;
  // Durable. If it is aborted, it is remembered for as long as files may still appear.
  virtual acid::WriteId WriteIdFor(Transaction& transaction, TableId table) = 0;

  // Which transactions have committed, in the shape that is used for write ids.
  virtual acid::ValidTransactions ListTransactions() = 0;
  // The writes of the transactions that such a list sees. A write that is open is never seen.
  virtual acid::Snapshot WritesSeenBy(const acid::ValidTransactions& transactions,
                                      TableId table) = 0;
  // Known only of recent transactions that had a write id.
  virtual bool HasCommitted(TxnId id) = 0;

  // These two are about what others have committed since a transaction that is still open began.
  // The partitions in which they updated or deleted rows,
  virtual std::set<std::string> UpdatedSince(TxnId id, TableId table) = 0;
  // and the highest of them that wrote at all, or 0.
  virtual TxnId LatestWriterSince(TxnId id, TableId table) = 0;

  // From now on, this connection's transactions wait only for the locks that Skep's own statements
  // hold. A client locks a table and then, in a call that names no lock, asks for it to be changed.
  virtual void PassClientLocks() = 0;
};

}  // namespace skep
