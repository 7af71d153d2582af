// The compaction queue of a Hive metastore. Hive's own workers and cleaner see to it.
#pragma once

#include "metastore/compactions.h"
#include "metastore/thrift/connection.h"

namespace skep::hms {

class HiveCompactions final : public Compactions {
 public:
  explicit HiveCompactions(Connection& connection) : connection_(connection) {}

  bool AreRunElsewhere() const override { return true; }
  CompactionId Request(const Table& table, const Compaction& compaction) override;
  std::optional<Compaction> Find(CompactionId id) override;
  std::vector<Compaction> List() override;

  // The calls of the initiator, workers and cleaner, which Skep never starts here.
  std::vector<Compaction> List(TableId, const std::string&) override { Refuse(); }
  std::vector<Compaction> ListUnfinished(TableId) override { Refuse(); }
  void RecordFailure(CompactionId, const std::string&) override { Refuse(); }
  std::set<std::string> OutputsAfter(TableId, std::int64_t) override { Refuse(); }
  std::vector<std::int64_t> ReadersHolding(CompactionId) override { Refuse(); }
  void Explain(CompactionId, const std::string&) override { Refuse(); }
  void MarkCleaned(CompactionId) override { Refuse(); }
  void ForgetAborted(const Table&, const std::vector<acid::WriteId>&) override { Refuse(); }

 private:
  [[noreturn]] static void Refuse();

  Connection& connection_;
};

}  // namespace skep::hms
