#include "metastore/thrift/hive_metastore.h"

#include "base/transformed.h"
#include "metastore/thrift/hive_compactions.h"
#include "metastore/thrift/hive_transaction.h"
#include "metastore/thrift/transaction_calls.h"

namespace skep {
namespace hms {
namespace {

class HiveTransactions final : public Transactions {
 public:
  explicit HiveTransactions(HiveTransaction::Parts parts)
      : parts_(parts), compactions_(parts.connection) {}

  std::unique_ptr<Transaction> Begin(std::int64_t timeout_seconds) override {
    parts_.catalog.Refresh();
    return std::make_unique<HiveTransaction>(parts_, timeout_seconds);
  }

  std::vector<std::unique_ptr<Transaction>> AdoptDead() override {
    std::vector<std::unique_ptr<Transaction>> adopted;
    for (const std::int64_t id : parts_.files.Unclaimed(parts_.files.List())) {
      if (std::unique_ptr<Transaction> transaction = HiveTransaction::Adopt(parts_, id)) {
        adopted.push_back(std::move(transaction));
      }
    }
    return adopted;
  }

  void Abort(TxnId id) override {
    parts_.connection.Call("abort_txn", Wrap(static_cast<std::int64_t>(id)));
  }

  std::vector<TransactionInfo> List() override {
    const auto answer = parts_.connection.Call<TOpenTxnsInfo>("get_open_txns_info");
    return Transformed(answer.open_txns, [](const TTxnInfo& wire) {
      return TransactionInfo{TxnId{wire.id},   wire.state == TTxnState::ABORTED,
                             wire.startedTime, wire.lastHeartbeatTime,
                             wire.user,        wire.hostname};
    });
  }

  std::vector<LockInfo> ListLocks() override {
    return Transformed(FetchLocks(parts_.connection), ReadLock);
  }

  acid::Snapshot CurrentWrites(TableId table) override {
    const TableName name = parts_.catalog.NameOf(table);
    return FetchSnapshots(parts_.connection, {&name, 1}).at(0);
  }

  std::vector<AbortedWrite> AbortedWrites(TableId table) override {
    return Transformed(CurrentWrites(table).aborted,
                       [](acid::WriteId id) { return AbortedWrite{id, /*has_files=*/true}; });
  }

  Compactions& compactions() override { return compactions_; }
  Trash& trash() override { return parts_.trash; }
  History* history() override { return nullptr; }

 private:
  HiveTransaction::Parts parts_;
  HiveCompactions compactions_;
};

class HiveMetastore final : public Metastore {
 public:
  HiveMetastore(const WarehouseAddress& address, const Settings* settings)
      : connection_(address.metastore, settings != nullptr ? *settings : default_settings_),
        catalog_(connection_),
        fs_(MakeFileSystem(settings != nullptr ? *settings : default_settings_)),
        files_(connection_, *fs_, address.location),
        trash_(connection_, *fs_, address.location),
        transactions_({connection_, catalog_, files_, trash_}) {}

  Catalog& catalog() override { return catalog_; }
  Transactions& transactions() override { return transactions_; }

 private:
  const Settings default_settings_;
  Connection connection_;
  HiveCatalog catalog_;
  std::unique_ptr<FileSystem> fs_;
  IntentFiles files_;
  TrashFiles trash_;
  HiveTransactions transactions_;
};

}  // namespace
}  // namespace hms

std::string FindHiveWarehouse(const std::string& url, const Settings& settings) {
  hms::Connection connection(url, settings);
  return hms::HiveCatalog(connection).GetDatabase("default").location;
}

std::unique_ptr<Metastore> OpenHiveMetastore(const WarehouseAddress& address,
                                             const Settings* settings) {
  return std::make_unique<hms::HiveMetastore>(address, settings);
}

}  // namespace skep
