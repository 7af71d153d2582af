// Running compactions: for a statement that waits, for `skep compact`, and in the background.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "metastore/metastore.h"
#include "table/context.h"

namespace skep {

// One thread's compactor, with a metastore connection of its own.
class Compactor {
 public:
  Compactor(WarehouseAddress warehouse, Settings settings, const Cancellation& cancellation,
            Warnings& warnings);

  // Runs a request, or waits for whoever does, and then cleans its table. Returns how it stands, or
  // nullopt if its table or partition has been dropped.
  std::optional<Compaction> Complete(TableId table, CompactionId id);
  // Looks at the named partitions, or at all, and returns the compactions that it asked for.
  std::vector<CompactionId> Initiate(const TableName& name,
                                     std::span<const std::string> partitions = {});
  void Clean(TableId table);

  // The initiator, the workers and the cleaner, once each over the whole warehouse. Returns the
  // compactions that it had a hand in. Trouble with one table is a warning, and the round goes on.
  std::vector<Compaction> RunRound();
  bool HasPassedOverTables() const { return has_passed_over_tables_; }

 private:
  void RunRoundOn(const TableName& name, std::vector<Compaction>& handled);
  void InTransaction(const std::function<void(TableContext&)>& work);
  Compactions& compactions() { return metastore_->transactions().compactions(); }

  const WarehouseAddress warehouse_;
  const Settings settings_;
  const Cancellation& cancellation_;
  Warnings& warnings_;
  const std::unique_ptr<FileSystem> fs_;
  const std::unique_ptr<Metastore> metastore_;
  bool has_passed_over_tables_ = false;
};

// For example "Major compaction 4 of default.t partition d=1: succeeded."
std::string DescribeCompaction(const Compaction& compaction);

// A session's compactions that no statement waits for.
class BackgroundCompactor {
 public:
  explicit BackgroundCompactor(WarehouseAddress warehouse) : warehouse_(std::move(warehouse)) {}
  ~BackgroundCompactor() { Finish(); }

  void Run(const Settings& settings, TableId table, CompactionId id);
  // As Compactor::Complete, on the calling thread.
  std::optional<Compaction> RunNow(const TableContext& context, TableId table, CompactionId id);
  // Runs the initiator on partitions that have just been written, and then what it asks for.
  void Consider(const Settings& settings, const Table& table, std::vector<std::string> partitions);

  // Returns once all that was asked for is done.
  void Finish();
  std::vector<std::string> TakeWarnings() { return warnings_.Take(); }

 private:
  struct Job {
    Settings settings;
    TableId table;
    std::function<void(Compactor&)> work;
  };

  void Submit(Job job);
  void Work();
  void Perform(const Job& job);
  void Complete(Compactor& compactor, TableId table, CompactionId id);

  const WarehouseAddress warehouse_;
  const Cancellation never_;
  Warnings warnings_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  std::map<TableId, Settings> tables_;  // With the settings of the last job for each.
  bool finishing_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace skep
