// Snapshots as the protocol has them: the ids that are not seen, in order, with a bit for each that
// was aborted. A list of transactions has the same shape as one of write ids.
#pragma once

#include "layout/write_ids.h"
#include "metastore/thrift/wire.h"

namespace skep::hms {

TOpenTxns DescribeTransactions(const acid::ValidTransactions& transactions);
TValidWriteIds DescribeWrites(const std::string& table, const acid::Snapshot& writes);
acid::ValidTransactions ReadSnapshot(const TOpenTxns& wire);
acid::Snapshot ReadSnapshot(const TValidWriteIds& wire);

// The text that clients make of a list of transactions: "highWater:minOpen:openIds:abortedIds".
std::string FormatTransactions(const acid::ValidTransactions& transactions);
acid::ValidTransactions ParseTransactions(const std::string& text);

}  // namespace skep::hms
