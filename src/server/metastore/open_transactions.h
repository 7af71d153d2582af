// The transactions that the server holds open for its clients. They outlive connections, and end
// when they fall silent or the server stops.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "metastore/client_transactions.h"

namespace skep::hms {

struct ClientWrite {
  TableId table{};  // Zero for CREATE TABLE ... AS SELECT, which writes before there is a table.
  acid::WriteId id{};
};

struct ClientTransaction {
  std::unique_ptr<Transaction> transaction;
  std::vector<Lock> wanted;  // Asked for, and not yet granted.
  std::set<TableName> exclusive;
  std::set<TableName> written;  // Locked for writing.
  std::set<TableId> read;       // Their cleaning is held back.
  std::map<TableName, ClientWrite> writes;
  // The partitions in which it may be updating or deleting rows, where "" stands for all.
  std::map<TableName, std::set<std::string>> updating;
};

// Safe to share between threads.
class OpenTransactions {
 public:
  // A lock that is asked for outside any transaction gets one of its own, of the same id.
  enum class Purpose { kTransaction, kLock };

  struct Client {
    Purpose purpose = Purpose::kTransaction;
    std::string user;
    std::string host;
    std::string agent;
  };

  OpenTransactions(ClientTransactions& rules, std::int64_t timeout_seconds);

  ClientTransactions& rules() { return rules_; }
  std::int64_t timeout_seconds() const { return timeout_.count(); }

  TxnId Open(Client client);
  // Nullopt if it is not open here.
  std::optional<Client> Find(TxnId id);
  // Counts as a heartbeat, and returns false if it is not open here. The transaction is over if it
  // has been aborted, which throws kAborted, or if `work` resets it. Without a commit, that aborts.
  bool Use(TxnId id, const std::function<void(ClientTransaction&)>& work);

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    Client client;
    std::mutex mutex;  // Guards what follows.
    ClientTransaction state;
    Clock::time_point last_heard = Clock::now();
  };

  std::shared_ptr<Entry> FindEntry(TxnId id);
  void Forget(TxnId id);
  void EndSilent();

  ClientTransactions& rules_;
  const std::chrono::seconds timeout_;
  std::mutex mutex_;
  std::map<TxnId, std::shared_ptr<Entry>> entries_;
  std::jthread reaper_;
};

}  // namespace skep::hms
