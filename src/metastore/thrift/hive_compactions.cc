#include "metastore/thrift/hive_compactions.h"

#include <algorithm>

namespace skep::hms {
namespace {

CompactionState ReadState(std::string_view name) {
  using enum CompactionState;
  for (const CompactionState state :
       {kInitiated, kWorking, kReadyForCleaning, kSucceeded, kNotInitiated}) {
    if (name == StateName(state)) {
      return state;
    }
  }
  // Hive 4 also has "refused" and "aborted".
  return name == "did not initiate" ? kNotInitiated : kFailed;
}

}  // namespace

CompactionId HiveCompactions::Request(const Table& table, const Compaction& compaction) {
  TCompactionRequest request;
  request.dbname = table.name.database;
  request.tablename = table.name.table;
  request.type =
      compaction.kind == CompactionKind::kMajor ? TCompactionType::MAJOR : TCompactionType::MINOR;
  if (!compaction.partition.empty()) {
    request.__set_partitionname(compaction.partition);
  }
  for (const auto& [key, value] : compaction.properties) {
    request.__isset.properties = true;
    request.properties["tblprops." + key] = value;
  }
  // If one is queued already, Hive names that one and does not accept this.
  const auto response = connection_.Call<TCompactionResponse>("compact2", request);
  if (response.id <= 0) {
    throw Error(ErrorCode::kMetastore,
                "the metastore refused the compaction: " + response.errormessage);
  }
  return CompactionId{response.id};
}

std::optional<Compaction> HiveCompactions::Find(CompactionId id) {
  const std::vector<Compaction> all = List();
  const auto found = std::ranges::find(all, id, &Compaction::id);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

std::vector<Compaction> HiveCompactions::List() {
  const auto answer =
      connection_.Call<Wrapped<std::vector<TCompactionInfo>>>("show_compact", Nothing());
  std::vector<Compaction> compactions;
  compactions.reserve(answer.value.size());
  for (const TCompactionInfo& wire : answer.value) {
    compactions.push_back({.id = CompactionId{wire.id},
                           .table = {wire.dbname, wire.tablename},
                           .partition = wire.partitionname,
                           .kind = wire.type == TCompactionType::MINOR ? CompactionKind::kMinor
                                                                       : CompactionKind::kMajor,
                           .state = ReadState(wire.state),
                           .worker = wire.workerid,
                           .started = wire.start > 0 ? std::optional(wire.start) : std::nullopt,
                           .ended = wire.endTime > 0 ? std::optional(wire.endTime) : std::nullopt,
                           .message = wire.errorMessage});
  }
  std::ranges::sort(compactions, {}, &Compaction::id);
  return compactions;
}

void HiveCompactions::Refuse() {
  throw Error(ErrorCode::kUnsupported, "with a Hive metastore, only Hive compacts and cleans");
}

}  // namespace skep::hms
