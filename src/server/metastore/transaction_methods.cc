// Calls on transactions, write ids and locks.

#include <algorithm>

#include <fmt/format.h>

#include "metastore/thrift/faults.h"
#include "metastore/thrift/snapshots.h"
#include "model/capabilities.h"
#include "server/metastore/client_commit.h"
#include "server/metastore/client_locks.h"
#include "server/metastore/methods.h"
#include "server/metastore/partition_lookup.h"
#include "table/acid/adoption.h"
#include "table/kinds/kinds.h"

namespace skep::hms {
namespace {

using Id = const Wrapped<std::int64_t>&;
using Purpose = OpenTransactions::Purpose;

FaultError NotOpen(MetastoreCall& call, std::int64_t id) {
  for (const TransactionInfo& info : call.session().metastore->transactions().List()) {
    if (info.id == TxnId{id} && info.aborted) {
      return {Fault::kTxnAborted, fmt::format("transaction {} was aborted", id)};
    }
  }
  return {Fault::kNoSuchTxn, fmt::format("transaction {} is not open on this server", id)};
}

FaultError NoSuchLock(std::int64_t id) {
  return {Fault::kNoSuchLock, fmt::format("there is no lock {}; it may have timed out", id)};
}

void UseTransaction(MetastoreCall& call, std::int64_t id,
                    const std::function<void(ClientTransaction&)>& work) {
  if (!call.transactions().Use(TxnId{id}, work)) {
    throw NotOpen(call, id);
  }
}

Wrapped<std::vector<std::int64_t>> OpenSome(MetastoreCall& call, const TOpenTxnRequest& request) {
  constexpr std::int32_t kMostAtOnce = 100;  // Hive too may give fewer than were asked for.
  std::vector<std::int64_t> ids;
  while (std::ssize(ids) < std::min(request.num_txns, kMostAtOnce)) {
    ids.push_back(static_cast<std::int64_t>(call.transactions().Open(
        {Purpose::kTransaction, request.user, request.hostname, request.agentInfo})));
  }
  return Wrap(std::move(ids));
}

void CommitOne(MetastoreCall& call, Id id) {
  const auto commit = [&](ClientTransaction& client) { CommitClient(call, client); };
  // A client that lost the reply asks again.
  if (!call.transactions().Use(TxnId{id.value}, commit) &&
      !call.clients().HasCommitted(TxnId{id.value})) {
    throw NotOpen(call, id.value);
  }
}

void AbortOne(MetastoreCall& call, Id id) {
  try {
    if (!call.transactions().Use(TxnId{id.value},
                                 [](ClientTransaction& client) { client.transaction.reset(); })) {
      call.session().metastore->transactions().Abort(TxnId{id.value});
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kInvalid) {
      if (NotOpen(call, id.value).fault() == Fault::kNoSuchTxn) {
        throw FaultError(Fault::kNoSuchTxn, error.what());
      }
    } else if (error.code() != ErrorCode::kAborted) {
      throw;
    }
  }
}

void HearFrom(MetastoreCall& call, const THeartbeatRequest& request) {
  if (request.txnid > 0) {
    UseTransaction(call, request.txnid, [](ClientTransaction&) {});
  } else if (request.lockid > 0 &&
             !call.transactions().Use(TxnId{request.lockid}, [](ClientTransaction&) {})) {
    throw NoSuchLock(request.lockid);
  }
}

TLostTxns HearFromRange(MetastoreCall& call, const TTxnRange& range) {
  constexpr std::int64_t kMostInRange = 1000;
  if (range.min < 0 || range.max < range.min || range.max - range.min >= kMostInRange) {
    throw Error(ErrorCode::kInvalid, "the range of transactions is empty or too long");
  }
  TLostTxns lost;
  for (std::int64_t step = 0; step <= range.max - range.min; ++step) {
    const std::int64_t id = range.min + step;
    try {
      if (!call.transactions().Use(TxnId{id}, [](ClientTransaction&) {})) {
        (NotOpen(call, id).fault() == Fault::kTxnAborted ? lost.aborted : lost.nosuch).insert(id);
      }
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kAborted) {
        throw;
      }
      lost.aborted.insert(id);
    }
  }
  return lost;
}

TOpenTxnsInfo ShowTransactions(MetastoreCall& call) {
  TOpenTxnsInfo shown;
  for (const TransactionInfo& info : call.session().metastore->transactions().List()) {
    TTxnInfo& wire = shown.open_txns.emplace_back();
    wire.id = static_cast<std::int64_t>(info.id);
    wire.state = info.aborted ? TTxnState::ABORTED : TTxnState::OPEN;
    wire.user = info.user;
    wire.hostname = info.host;
    wire.startedTime = info.started;
    wire.lastHeartbeatTime = info.heartbeat;
  }
  shown.txn_high_water_mark = call.clients().ListTransactions().high_water;
  return shown;
}

Wrapped<std::vector<TValidWriteIds>> GetWriteIds(MetastoreCall& call,
                                                 const TValidWriteIdsRequest& request) {
  const acid::ValidTransactions transactions = request.validTxnList.empty()
                                                   ? call.clients().ListTransactions()
                                                   : ParseTransactions(request.validTxnList);
  std::vector<TValidWriteIds> lists;
  for (const std::string& name : request.fullTableNames) {
    const std::size_t dot = name.find('.');
    const std::optional<Table> table =
        call.catalog().FindTable(TableNameOf(name.substr(0, dot), name.substr(dot + 1)));
    lists.push_back(DescribeWrites(
        name, table ? call.clients().WritesSeenBy(transactions, table->id) : acid::Snapshot()));
  }
  return Wrap(std::move(lists));
}

ClientWrite StartWrite(MetastoreCall& call, ClientTransaction& client, const TableName& name) {
  const std::optional<Table> table = call.catalog().FindTable(name);
  if (!table) {
    return {.id = acid::kFirstWrite};
  }
  TableFormatOf(*table).CheckWritable(*table);
  if (CapabilitiesOf(*table).has_snapshots) {
    CheckFirstWrite(call.statement().tables, *table);
  }
  return {table->id, call.transactions().rules().WriteIdFor(*client.transaction, table->id)};
}

Wrapped<std::vector<TTxnWriteId>> AllocateWriteIds(MetastoreCall& call,
                                                   const TAllocateWriteIdsRequest& request) {
  const TableName name = TableNameOf(request.dbName, request.tableName);
  std::vector<TTxnWriteId> given;
  for (const std::int64_t id : request.txnIds) {
    UseTransaction(call, id, [&](ClientTransaction& client) {
      if (!client.writes.contains(name)) {
        client.writes.emplace(name, StartWrite(call, client, name));
      }
      given.emplace_back().txnId = id;
      given.back().writeId = Number(client.writes.at(name).id);
    });
  }
  return Wrap(std::move(given));
}

void NoteWrittenPartitions(MetastoreCall& call, const TDynamicPartitions& request) {
  UseTransaction(call, request.txnid, [&](ClientTransaction& client) {
    const auto table = call.catalog().FindTable(TableNameOf(request.dbname, request.tablename));
    if (table && request.operationType != TOperation::INSERT) {
      for (const std::string& name : request.partitionnames) {
        client.updating[table->name].insert(CheckedPartitionName(*table, name));
      }
    }
  });
}

// Hive 4 asks once it has its locks, and compiles the statement again if there is one.
std::int64_t LatestInConflict(MetastoreCall& call, std::int64_t id) {
  TxnId latest{};
  UseTransaction(call, id, [&](ClientTransaction& client) {
    for (const TableName& name : client.written) {
      const std::optional<Table> table = call.catalog().FindTable(name);
      if (table && (client.updating.contains(name) || client.exclusive.contains(name))) {
        latest = std::max(latest, call.clients().LatestWriterSince(TxnId{id}, table->id));
      }
    }
  });
  return static_cast<std::int64_t>(latest);
}

TLockResponse LockAnswer(MetastoreCall& call, ClientTransaction& client) {
  TLockResponse response;
  response.lockid = static_cast<std::int64_t>(client.transaction->id());
  response.state = TryWantedLocks(call, client) ? TLockState::ACQUIRED : TLockState::WAITING;
  return response;
}

TLockResponse TakeLocks(MetastoreCall& call, const TLockRequest& request) {
  const std::int64_t id =
      request.txnid > 0 ? request.txnid
                        : static_cast<std::int64_t>(call.transactions().Open(
                              {Purpose::kLock, request.user, request.hostname, request.agentInfo}));
  TLockResponse response;
  try {
    UseTransaction(call, id, [&](ClientTransaction& client) {
      WantLocks(call, client, request.component);
      response = LockAnswer(call, client);
    });
  } catch (const Error&) {
    if (request.txnid <= 0) {
      AbortOne(call, Wrap(id));
    }
    throw;
  }
  return response;
}

TLockResponse CheckLock(MetastoreCall& call, Id id) {
  TLockResponse response;
  const auto answer = [&](ClientTransaction& client) { response = LockAnswer(call, client); };
  if (!call.transactions().Use(TxnId{id.value}, answer)) {
    throw NoSuchLock(id.value);
  }
  return response;
}

// As in Hive, a transaction can only leave the queue. What it holds, it keeps to its end.
void Unlock(MetastoreCall& call, Id id) {
  const auto owner = call.transactions().Find(TxnId{id.value});
  if (!owner) {
    throw NoSuchLock(id.value);
  }
  if (owner->purpose == Purpose::kLock) {
    return AbortOne(call, id);
  }
  call.transactions().Use(TxnId{id.value}, [&](ClientTransaction& client) {
    if (std::exchange(client.wanted, {}).empty()) {
      throw FaultError(Fault::kTxnOpen,
                       fmt::format("lock {} lasts until its transaction ends", id.value));
    }
    client.transaction->TryLock({});
  });
}

}  // namespace

void AddTransactionMethods(Methods& methods) {
  methods.Add("open_txns", OpenSome);
  methods.Add("commit_txn", CommitOne);
  methods.Add("abort_txn", AbortOne);
  methods.Add("abort_txns", [](MetastoreCall& call, const Wrapped<std::vector<std::int64_t>>& ids) {
    for (const std::int64_t id : ids.value) {
      AbortOne(call, Wrap(id));
    }
  });
  methods.Add("heartbeat", HearFrom);
  methods.Add("heartbeat_txn_range", HearFromRange);
  methods.Add("get_open_txns get_open_txns_req", [](MetastoreCall& call) {
    return DescribeTransactions(call.clients().ListTransactions());
  });
  methods.Add("get_open_txns_info", ShowTransactions);
  methods.Add("get_latest_txnid_in_conflict", LatestInConflict);

  methods.Add("get_valid_write_ids", GetWriteIds);
  methods.Add("allocate_table_write_ids", AllocateWriteIds);
  methods.Add("add_dynamic_partitions", NoteWrittenPartitions);

  methods.Add("lock", TakeLocks);
  methods.Add("check_lock", CheckLock);
  methods.Add("unlock", Unlock);
  methods.Add("show_locks", [](MetastoreCall& call, const TShowLocksRequest& request) {
    return Wrap(ShowLocks(call, request));
  });
}

}  // namespace skep::hms
