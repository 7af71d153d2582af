#include "table/upkeep/compactor.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "base/process.h"
#include "metastore/busy_wait.h"
#include "metastore/connect/connect.h"
#include "settings/resources.h"
#include "table/acid/compaction.h"
#include "table/commit/heartbeat.h"
#include "table/commit/publication.h"
#include "table/partitions.h"
#include "table/upkeep/requests.h"

namespace skep {
namespace {

std::size_t WorkerCount(const Settings& settings) {
  const auto workers = static_cast<std::size_t>(settings.Number("hive.compactor.worker.threads"));
  return std::min(workers > 0 ? workers : SIZE_MAX, ThreadCount(settings));
}

}  // namespace

std::string DescribeCompaction(const Compaction& compaction) {
  return fmt::format("{} compaction {} of {}: {}. {}",
                     compaction.kind == CompactionKind::kMajor ? "Major" : "Minor",
                     static_cast<std::int64_t>(compaction.id),
                     Lock{{}, compaction.table, compaction.partition}.Describe(),
                     StateName(compaction.state), compaction.message);
}

Compactor::Compactor(WarehouseAddress warehouse, Settings settings,
                     const Cancellation& cancellation, Warnings& warnings)
    : warehouse_(std::move(warehouse)),
      settings_(std::move(settings)),
      cancellation_(cancellation),
      warnings_(warnings),
      fs_(MakeFileSystem(settings_)),
      metastore_(OpenMetastore(warehouse_, &settings_)) {
  if (BusyWait* busy_wait = metastore_->busy_wait()) {
    // The cancellation outlives this object, so the pointer need not own it.
    busy_wait->Renew(settings_, {std::shared_ptr<void>(), &cancellation_});
  }
}

void Compactor::InTransaction(const std::function<void(TableContext&)>& work) {
  Transactions& transactions = metastore_->transactions();
  const auto transaction = transactions.Begin(settings_.Number("hive.txn.timeout"));
  // If it is aborted, it finds out when it comes to publish.
  const std::jthread heartbeat = StartHeartbeat(*transaction, [](const Error&) {});
  TableContext context{warehouse_.location, *fs_,         metastore_->catalog(),
                       transactions,        *transaction, settings_,
                       cancellation_,       warnings_,    [](const std::string&) {}};
  context.origin.user = UserName();
  FinishDeadTransactions(context);
  work(context);
}

std::optional<Compaction> Compactor::Complete(TableId table, CompactionId id) {
  std::optional<Compaction> request;
  while ((request = compactions().Find(id)) && request->IsPending()) {
    if (compactions().AreRunElsewhere()) {
      cancellation_.ThrowIfRequested();
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      continue;
    }
    bool ran = false;
    InTransaction([&](TableContext& context) {
      ran = request->state == CompactionState::kInitiated && RunCompaction(context, *request);
    });
    if (!ran) {
      cancellation_.ThrowIfRequested();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  Clean(table);
  const std::optional<Compaction> cleaned = compactions().Find(id);
  return cleaned ? cleaned : request;
}

std::vector<CompactionId> Compactor::Initiate(const TableName& name,
                                              std::span<const std::string> partitions) {
  std::vector<CompactionId> requests;
  InTransaction([&](TableContext& context) {
    const std::optional<Table> table = context.catalog.FindTable(name);
    if (!table || !IsCompactedByQueue(*table) || compactions().AreRunElsewhere()) {
      return;
    }
    std::vector<Partition> found;
    if (partitions.empty()) {
      found = PartitionsOrTable(context.catalog, *table);
    }
    for (const std::string& partition : partitions) {
      if (auto one = FindPartitionOrTable(context.catalog, *table, partition)) {
        found.push_back(std::move(*one));
      }
    }
    for (const Partition& partition : found) {
      cancellation_.ThrowIfRequested();
      try {
        if (const auto id = InitiateCompaction(context, *table, partition)) {
          requests.push_back(*id);
        }
      } catch (const MetastoreBusy&) {
        throw;
      } catch (const std::exception& error) {
        warnings_.Add(fmt::format("The initiator passed over {}: {}.",
                                  Lock{{}, name, partition.name}.Describe(), error.what()));
      }
    }
  });
  return requests;
}

void Compactor::Clean(TableId table) {
  if (compactions().AreRunElsewhere()) {
    return;
  }
  for (const Compaction& compaction : compactions().ListUnfinished(table)) {
    if (compaction.state == CompactionState::kReadyForCleaning) {
      InTransaction([&](TableContext& context) { CleanAfter(context, compaction); });
    }
  }
}

std::vector<Compaction> Compactor::RunRound() {
  if (compactions().AreRunElsewhere()) {
    throw Error(ErrorCode::kUnsupported, "with a Hive metastore, only Hive compacts and cleans",
                "ALTER TABLE ... COMPACT puts a request in its queue.");
  }
  Catalog& catalog = metastore_->catalog();
  std::vector<Compaction> handled;
  for (const std::string& database : catalog.ListDatabases()) {
    for (const TableSummary& summary : catalog.ListTables(database)) {
      const TableName name{database, summary.name};
      try {
        RunRoundOn(name, handled);
      } catch (const MetastoreBusy&) {
        throw;  // Every other table would wait as long.
      } catch (const std::exception& error) {
        cancellation_.ThrowIfRequested();
        has_passed_over_tables_ = true;
        warnings_.Add(
            fmt::format("The compactor passed over {}: {}.", name.ToString(), error.what()));
      }
    }
  }
  return handled;
}

void Compactor::RunRoundOn(const TableName& name, std::vector<Compaction>& handled) {
  const std::optional<Table> table = metastore_->catalog().FindTable(name);
  if (!table || !IsCompactedByQueue(*table)) {
    return;
  }
  InTransaction([](TableContext&) {});  // A dead worker's request must be back in the queue.
  std::set<CompactionId> ids;
  const auto add_unfinished = [&] {
    for (const Compaction& compaction : compactions().ListUnfinished(table->id)) {
      if (compaction.state != CompactionState::kWorking) {
        ids.insert(compaction.id);
      }
    }
  };
  add_unfinished();
  Clean(table->id);
  std::ranges::copy(Initiate(table->name), std::inserter(ids, ids.end()));
  const std::vector<CompactionId> requests(ids.begin(), ids.end());
  std::vector<std::optional<Compaction>> results(requests.size());
  ParallelFor(requests.size(), WorkerCount(settings_), [&](std::size_t i) {
    results[i] =
        Compactor(warehouse_, settings_, cancellation_, warnings_).Complete(table->id, requests[i]);
  });
  // One worker's snapshot may have held back another's cleaning.
  Clean(table->id);
  InTransaction([&](TableContext& context) { ForgetAbortedWrites(context, *table); });
  for (const std::optional<Compaction>& result : results) {
    if (result) {
      handled.push_back(compactions().Find(result->id).value_or(*result));
    }
  }
}

void BackgroundCompactor::Run(const Settings& settings, TableId table, CompactionId id) {
  Submit({settings, table, [=, this](Compactor& compactor) { Complete(compactor, table, id); }});
}

std::optional<Compaction> BackgroundCompactor::RunNow(const TableContext& context, TableId table,
                                                      CompactionId id) {
  Finish();  // Earlier requests would otherwise be readers that hold back this one's cleaning.
  return Compactor(warehouse_, context.settings, context.cancellation, context.warnings)
      .Complete(table, id);
}

void BackgroundCompactor::Consider(const Settings& settings, const Table& table,
                                   std::vector<std::string> partitions) {
  Submit({settings, table.id,
          [this, id = table.id, name = table.name,
           partitions = std::move(partitions)](Compactor& compactor) {
            compactor.Clean(id);
            for (const CompactionId request : compactor.Initiate(name, partitions)) {
              Complete(compactor, id, request);
            }
          }});
}

void BackgroundCompactor::Complete(Compactor& compactor, TableId table, CompactionId id) {
  const std::optional<Compaction> result = compactor.Complete(table, id);
  if (result && result->state >= CompactionState::kFailed) {
    warnings_.Add(DescribeCompaction(*result));
  }
}

void BackgroundCompactor::Submit(Job job) {
  const std::scoped_lock lock(mutex_);
  if (workers_.size() < WorkerCount(job.settings)) {
    workers_.emplace_back([this] { Work(); });
  }
  tables_[job.table] = job.settings;
  jobs_.push_back(std::move(job));
  changed_.notify_one();
}

void BackgroundCompactor::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return finishing_ || !jobs_.empty(); });
    if (jobs_.empty()) {
      return;
    }
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    Perform(job);
  }
}

void BackgroundCompactor::Perform(const Job& job) {
  try {
    Compactor compactor(warehouse_, job.settings, never_, warnings_);
    job.work(compactor);
  } catch (const MetastoreBusy& error) {
    // Each of the others would wait as long. What they were asked to do stays in the queue.
    warnings_.Add(fmt::format("Compactions in the background stopped: {}.", error.what()));
    const std::scoped_lock lock(mutex_);
    jobs_.clear();
    tables_.clear();
  } catch (const std::exception& error) {
    warnings_.Add(fmt::format("A compaction in the background stopped: {}.", error.what()));
  }
}

void BackgroundCompactor::Finish() {
  {
    const std::scoped_lock lock(mutex_);
    finishing_ = true;
    changed_.notify_all();
  }
  workers_.clear();
  finishing_ = false;
  // The session's own queries may have held the cleaner back.
  while (!tables_.empty()) {
    const auto table = tables_.extract(tables_.begin());
    Perform(
        {table.mapped(), table.key(), [&](Compactor& compactor) { compactor.Clean(table.key()); }});
  }
}

}  // namespace skep
