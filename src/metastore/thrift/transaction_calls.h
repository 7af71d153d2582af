// The calls on a Hive metastore's transactions and locks that several parts of the client make.
#pragma once

#include <span>

#include "layout/write_ids.h"
#include "metastore/thrift/connection.h"
#include "model/table.h"

namespace skep::hms {

std::int64_t OpenTransaction(Connection& connection);
// Does nothing if it has ended.
void AbortIfOpen(Connection& connection, std::int64_t transaction);
acid::WriteId AllocateWriteId(Connection& connection, std::int64_t transaction,
                              const TableName& table);

// Of all the tables at one instant, in their order.
std::vector<acid::Snapshot> FetchSnapshots(Connection& connection,
                                           std::span<const TableName> tables);

// On a whole table, or with no table name on a whole database.
TLockComponent LockOn(const TableName& name, TLockType::type type, TOperation::type operation);
// With transaction 0, the lock stands until it is released or times out.
TLockResponse RequestLocks(Connection& connection, std::int64_t transaction,
                           std::vector<TLockComponent> components);
// In one database, or in all.
std::vector<TLockInfo> FetchLocks(Connection& connection, const std::string& database = {});

}  // namespace skep::hms
