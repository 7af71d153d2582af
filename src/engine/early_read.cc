#include "engine/early_read.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <numeric>

#include <duckdb/storage/buffer_manager.hpp>

#include "engine/scan_filters.h"
#include "settings/resources.h"

namespace skep {
namespace {

class EarlyScan {
 public:
  EarlyScan(duckdb::ClientContext& client, const EarlyRead& request, std::int64_t most_bytes)
      : client_(client),
        run_(*request.run),
        request_(request),
        table_rows_(run_.TableRows()),
        most_bytes_(most_bytes) {
    run_.Prepare(client);
  }

  // Those still to be read. The first few lie far apart, since files are often sorted.
  std::vector<ScanRun::Split*> Splits() const {
    const std::size_t count = run_.splits.size();
    std::size_t step = run_.IsRemote() ? 1 : count * 5 / 8;
    while (std::gcd(step, count) > 1) {
      ++step;
    }
    std::vector<ScanRun::Split*> splits;
    for (std::size_t i = 0; i < count; ++i) {
      if (ScanRun::Split& split = run_.splits[i * step % count]; !split.is_finished) {
        splits.push_back(&split);
      }
    }
    return splits;
  }

  void ReadAndTime(ScanRun::Split& split) {
    const auto start = std::chrono::steady_clock::now();
    Read(split);
    run_.seconds_read_early +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void Read(ScanRun::Split& split) {
    if (HasEnough()) {
      return;
    }
    ScanFilters filters(client_, run_.conditions);
    duckdb::DataChunk read;
    read.Initialize(client_, run_.AllTypes());
    duckdb::DataChunk used;
    used.InitializeEmpty(run_.TypesOf(run_.used));
    duckdb::ColumnDataAppendState appending;
    bool is_appending = false;
    run_.Open(split);
    do {
      run_.lowered.context.cancellation.ThrowIfRequested();
      const auto rows = static_cast<std::int64_t>(filters.Read(*split.reader, read, run_.used));
      if (rows == 0) {
        return run_.Finish(split);
      }
      run_.job.rows += rows;
      read_ += rows;
      kept_ += static_cast<std::int64_t>(read.size());
      if (read.size() > 0) {
        if (!split.held) {
          split.held = NewCollection(used.GetTypes());
        }
        if (!std::exchange(is_appending, true)) {
          split.held->InitializeAppend(appending);
        }
        used.ReferenceColumns(read, {run_.used.begin(), run_.used.end()});
        const std::size_t before = split.held->SizeInBytes();
        split.held->Append(appending, used);
        bytes_ += static_cast<std::int64_t>(split.held->SizeInBytes() - before);
      }
    } while (!HasEnough());
  }

  void SetExpectedRows() {
    double held = 0;
    for (const ScanRun::Split& split : run_.splits) {
      held += split.held ? static_cast<double>(split.held->Count()) : 0;
    }
    run_.expected_rows = IsReadWhole(run_) ? held : std::max(held, Projected());
  }

 private:
  // DuckDB's allocator counts against the memory limit, and suits the many small collections of a
  // partitioned table better than its blocks would.
  duckdb::unique_ptr<duckdb::ColumnDataCollection> NewCollection(
      duckdb::vector<duckdb::LogicalType> types) const {
    return duckdb::make_uniq<duckdb::ColumnDataCollection>(duckdb::BufferAllocator::Get(client_),
                                                           std::move(types));
  }

  double Projected() const {
    const auto read = static_cast<double>(read_);
    return std::max(table_rows_, read) * (static_cast<double>(kept_) + 1) / (read + 1);
  }

  bool HasEnough() const {
    const auto kept = static_cast<double>(kept_);
    const double most = request_.most_kept;
    return kept > most || (kept > most / 8 && Projected() > 2 * most) ||
           static_cast<double>(read_) > request_.most_read || bytes_ > most_bytes_;
  }

  duckdb::ClientContext& client_;
  ScanRun& run_;
  const EarlyRead request_;
  const double table_rows_;
  const std::int64_t most_bytes_;
  std::atomic<std::int64_t> read_ = 0;
  std::atomic<std::int64_t> kept_ = 0;
  std::atomic<std::int64_t>& bytes_ = run_.lowered.bytes_read_early;
};

}  // namespace

void ReadEarly(duckdb::ClientContext& client, std::span<const EarlyRead> requests) {
  LoweredQuery& lowered = LoweredQuery::Of(client);
  const Settings& settings = lowered.context.settings;
  std::deque<EarlyScan> scans;
  std::vector<std::pair<EarlyScan*, ScanRun::Split*>> tasks;
  lowered.Guard([&] {
    std::size_t threads = ThreadCount(settings);
    for (const EarlyRead& request : requests) {
      threads = std::min(threads, request.run->MostThreads());
      EarlyScan& scan = scans.emplace_back(client, request, MemoryLimit(settings) / 16);
      for (ScanRun::Split* split : scan.Splits()) {
        tasks.emplace_back(&scan, split);
      }
    }
    ParallelFor(tasks.size(), threads,
                [&](std::size_t task) { tasks[task].first->ReadAndTime(*tasks[task].second); });
  });
  std::ranges::for_each(scans, &EarlyScan::SetExpectedRows);
}

bool IsReadWhole(const ScanRun& run) {
  return run.IsPrepared() && std::ranges::all_of(run.splits, &ScanRun::Split::is_finished);
}

}  // namespace skep
