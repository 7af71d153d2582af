#include "metastore/thrift/snapshots.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace skep::hms {
namespace {

// The bits are those of Java's BitSet: lowest first, and trailing zero bytes may be missing.
template <class Id>
void PackUnseen(const acid::ValidIds<Id>& snapshot, std::vector<std::int64_t>& ids,
                std::string& bits) {
  std::vector<Id> unseen;
  std::ranges::set_union(snapshot.open, snapshot.aborted, std::back_inserter(unseen));
  bits.assign((unseen.size() + 7) / 8, '\0');
  for (std::size_t i = 0; i < unseen.size(); ++i) {
    ids.push_back(static_cast<std::int64_t>(unseen[i]));
    if (snapshot.aborted.contains(unseen[i])) {
      bits[i / 8] = static_cast<char>(bits[i / 8] | 1 << i % 8);
    }
  }
}

template <class Id>
acid::ValidIds<Id> UnpackUnseen(Id high_water, const std::vector<std::int64_t>& ids,
                                const std::string& bits) {
  acid::ValidIds<Id> snapshot{high_water};
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const bool aborted = i / 8 < bits.size() && (bits[i / 8] >> i % 8 & 1) != 0;
    (aborted ? snapshot.aborted : snapshot.open).insert(Id{ids[i]});
  }
  return snapshot;
}

}  // namespace

TOpenTxns DescribeTransactions(const acid::ValidTransactions& transactions) {
  TOpenTxns wire;
  wire.txn_high_water_mark = transactions.high_water;
  PackUnseen(transactions, wire.open_txns, wire.abortedBits);
  if (!transactions.open.empty()) {
    wire.__set_min_open_txn(*transactions.open.begin());
  }
  return wire;
}

TValidWriteIds DescribeWrites(const std::string& table, const acid::Snapshot& writes) {
  TValidWriteIds wire;
  wire.fullTableName = table;
  wire.writeIdHighWaterMark = Number(writes.high_water);
  PackUnseen(writes, wire.invalidWriteIds, wire.abortedBits);
  if (!writes.open.empty()) {
    wire.__set_minOpenWriteId(Number(*writes.open.begin()));
  }
  return wire;
}

acid::ValidTransactions ReadSnapshot(const TOpenTxns& wire) {
  return UnpackUnseen(wire.txn_high_water_mark, wire.open_txns, wire.abortedBits);
}

acid::Snapshot ReadSnapshot(const TValidWriteIds& wire) {
  return {UnpackUnseen(acid::WriteId{wire.writeIdHighWaterMark}, wire.invalidWriteIds,
                       wire.abortedBits)};
}

std::string FormatTransactions(const acid::ValidTransactions& transactions) {
  return fmt::format("{}:{}:{}:{}", transactions.high_water,
                     transactions.open.empty() ? INT64_MAX : *transactions.open.begin(),
                     fmt::join(transactions.open, ","), fmt::join(transactions.aborted, ","));
}

acid::ValidTransactions ParseTransactions(const std::string& text) {
  return acid::ValidTransactions::Parse("transactions:" + text);
}

}  // namespace skep::hms
