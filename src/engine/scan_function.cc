// Our tables, as one DuckDB table function. Its filters include those that joins make at run time
// from their keys, and they are known before the first directory is listed.

#include <algorithm>
#include <cmath>

#include <duckdb/function/table_function.hpp>
#include <duckdb/storage/statistics/base_statistics.hpp>
#include <duckdb/storage/statistics/node_statistics.hpp>

#include "base/transformed.h"
#include "engine/lowered_query.h"
#include "engine/scan_filters.h"
#include "format/vectors.h"
#include "model/column_statistics.h"
#include "plan/plan.h"
#include "table/kinds/kinds.h"
#include "table/scan/file_pruning.h"
#include "table/scan/listing.h"
#include "table/scan/scan_threads.h"

namespace skep {
namespace {

// A scan of no columns has one of NULLs, since DuckDB needs at least one.
constexpr std::size_t kNoColumn = ~std::size_t{0};

using ScanData = JobData<ScanJob>;

struct SharedState final : duckdb::GlobalTableFunctionState {
  duckdb::idx_t MaxThreads() const override {
    return rows_left ? 1 : std::clamp<std::size_t>(splits.size(), 1, most_threads);
  }

  std::shared_ptr<TableScan> scan;
  std::vector<FileSplit> splits;
  std::atomic<std::size_t> next_split = 0;
  std::size_t most_threads = 1;
  std::optional<std::int64_t> rows_left;  // Of a sample, which one thread reads.
  std::vector<std::size_t> sources;       // For each vector that DuckDB wants, which one is read.
  duckdb::vector<duckdb::LogicalType> read_types;
};

struct ThreadState final : duckdb::LocalTableFunctionState {
  std::size_t split = 0;
  std::unique_ptr<FileReader> reader;
  duckdb::DataChunk read;
  ScanFilters filters;
};

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& client,
                                              duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<duckdb::LogicalType>& types,
                                              duckdb::vector<std::string>& names) {
  LoweredQuery& lowered = LoweredQuery::Of(client);
  ScanJob& job = lowered.scans.at(input.inputs[0].GetValue<std::uint64_t>());
  DeclareColumns(job.plan, types, names);
  return duckdb::make_uniq<ScanData>(lowered, job);
}

// How many of the splits' bytes to read, if the sample is by size.
std::optional<std::int64_t> SampleBytes(const plan::SampleSize& sample,
                                        const std::vector<FileSplit>& splits) {
  if (!sample.percent) {
    return sample.bytes;
  }
  double total = 0;
  for (const FileSplit& split : splits) {
    total += static_cast<double>(split.range.length);
  }
  return static_cast<std::int64_t>(std::ceil(total * *sample.percent / 100));
}

std::vector<FileSplit> ListSplits(ScanJob& job, SharedState& state, const Predicate& predicate,
                                  duckdb::ClientContext& client) {
  std::vector<std::shared_ptr<const Partition>> partitions;
  std::ranges::copy_if(job.scan.partitions, std::back_inserter(partitions),
                       [&](const auto& partition) { return state.scan->MayMatch(*partition); });
  const Table& table = *job.scan.table;
  BucketFilter buckets = job.scan.buckets;
  RestrictBuckets(buckets, predicate);
  std::vector<FileSplit> files =
      TableFormatOf(table).ListFiles(job.context, table, partitions, state.scan->WantsRowIds());
  if ((job.scan.sample.percent || job.scan.sample.bytes) && !files.empty()) {
    // The seed picks the file that a sample starts with.
    const auto seed =
        static_cast<std::size_t>(job.context.settings.Number("hive.sample.seednumber"));
    std::ranges::rotate(files, files.begin() + static_cast<std::ptrdiff_t>(seed % files.size()));
  }
  std::vector<FileSplit> splits =
      state.scan->Divide(PruneBuckets(job.context, table, buckets, std::move(files), &client));
  if (const auto bytes = SampleBytes(job.scan.sample, splits)) {
    splits = FirstBytes(job.context, table, std::move(splits), *bytes, &client);
  }
  job.partitions += std::ssize(partitions);
  return splits;
}

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> Start(duckdb::ClientContext& client,
                                                           duckdb::TableFunctionInitInput& input) {
  const auto& data = input.bind_data->Cast<ScanData>();
  ScanJob& job = data.job;
  auto state = duckdb::make_uniq<SharedState>();
  state->most_threads =
      ScanThreads(job.context.settings, Transformed(job.plan.output, &plan::Column::type));
  std::vector<std::size_t> columns;
  Predicate predicate;
  for (std::size_t i = 0; i < input.column_ids.size(); ++i) {
    if (input.column_ids[i] >= job.plan.output.size()) {
      state->sources.push_back(kNoColumn);
      continue;
    }
    const plan::Column& column = job.plan.output[input.column_ids[i]];
    state->sources.push_back(columns.size());
    state->read_types.push_back(DuckDbType(column.type));
    columns.push_back(job.scan.IndexOf(column.id));
    if (input.filters && input.filters->filters.contains(i) && !column.type.IsNested()) {
      predicate.children.push_back(
          ToPredicate(*input.filters->filters.at(i), columns.back(), column.type));
    }
  }
  if (job.scan.sample.IsSet()) {
    predicate = {};  // The sample is taken before any condition applies.
  }
  state->rows_left = job.scan.sample.rows;
  state->scan = std::make_shared<TableScan>(job.context, *job.scan.table, std::move(columns),
                                            predicate, &client);
  state->splits = data.lowered.Guard([&] {
    return job.scan.splits ? state->scan->Divide(*job.scan.splits)
                           : ListSplits(job, *state, predicate, client);
  });
  state->scan->Expect(state->splits);
  for (const FileSplit& split : state->splits) {
    data.lowered.counts.bytes_to_read += split.range.length;
  }
  const std::scoped_lock lock(data.lowered.mutex);
  data.lowered.started_scans.push_back(state->scan);
  return state;
}

duckdb::unique_ptr<duckdb::LocalTableFunctionState> StartThread(
    duckdb::ExecutionContext& context, duckdb::TableFunctionInitInput& input,
    duckdb::GlobalTableFunctionState* shared) {
  // ThreadSanitizer cannot see that DuckDB's queue runs this after Start, but does see the mutex.
  LoweredQuery& lowered = input.bind_data->Cast<ScanData>().lowered;
  lowered.mutex.lock();
  lowered.mutex.unlock();
  auto state = duckdb::make_uniq<ThreadState>();
  state->read.Initialize(context.client, shared->Cast<SharedState>().read_types);
  if (input.filters) {
    for (const auto& [vector, filter] : input.filters->filters) {
      state->filters.Add(context.client, vector, *filter);
    }
  }
  return state;
}

// False at the end of the last split.
bool ReadChunk(const ScanData& data, SharedState& shared, ThreadState& state) {
  while (shared.rows_left != 0) {
    data.lowered.context.cancellation.ThrowIfRequested();
    state.read.Reset();
    if (state.reader) {
      if (state.reader->Next(state.read)) {
        if (shared.rows_left) {
          state.read.SetCardinality(std::min<duckdb::idx_t>(state.read.size(), *shared.rows_left));
          *shared.rows_left -= static_cast<std::int64_t>(state.read.size());
        }
        data.job.rows += static_cast<std::int64_t>(state.read.size());
        return true;
      }
      state.reader.reset();
      data.lowered.counts.bytes_done += shared.splits[state.split].range.length;
    }
    const std::size_t next = shared.next_split++;
    if (next >= shared.splits.size()) {
      return false;
    }
    state.split = next;
    data.job.files += shared.splits[next].range.offset == 0 ? 1 : 0;
    state.reader = shared.scan->Open(shared.splits[next]);
  }
  return false;
}

void Scan(duckdb::ClientContext& /*client*/, duckdb::TableFunctionInput& input,
          duckdb::DataChunk& output) {
  const auto& data = input.bind_data->Cast<ScanData>();
  auto& shared = input.global_state->Cast<SharedState>();
  auto& state = input.local_state->Cast<ThreadState>();
  // An empty chunk would end the scan.
  while (data.lowered.Guard([&] { return ReadChunk(data, shared, state); })) {
    for (std::size_t i = 0; i < shared.sources.size(); ++i) {
      if (shared.sources[i] == kNoColumn) {
        output.data[i].Reference(duckdb::Value(output.data[i].GetType()));
      } else {
        output.data[i].Reference(state.read.data[shared.sources[i]]);
      }
    }
    output.SetCardinality(state.read.size());
    state.filters.Apply(output);
    if (output.size() > 0) {
      return;
    }
    output.Reset();
  }
}

// Lets DuckDB read in parallel and still return rows in the order of the files.
duckdb::OperatorPartitionData SplitNumber(duckdb::ClientContext& /*client*/,
                                          duckdb::TableFunctionGetPartitionInput& input) {
  return duckdb::OperatorPartitionData(input.local_state->Cast<ThreadState>().split);
}

duckdb::unique_ptr<duckdb::NodeStatistics> Cardinality(duckdb::ClientContext& /*client*/,
                                                       const duckdb::FunctionData* bind_data) {
  const auto& data = bind_data->Cast<ScanData>();
  ScanJob& job = data.job;
  if (!job.estimated_rows) {
    // Only the order of joins is worth a listing.
    const bool may_list = data.lowered.scans.size() > 1;
    job.estimated_rows = data.lowered.Guard(
        [&] { return EstimateRows(job.context, job.scan.partitions, may_list); });
  }
  return duckdb::make_uniq<duckdb::NodeStatistics>(*job.estimated_rows);
}

// Only the count of distinct values, which orders joins. DuckDB would answer queries from bounds,
// and those that ANALYZE found may be out of date.
duckdb::unique_ptr<duckdb::BaseStatistics> DistinctCount(duckdb::ClientContext& client,
                                                         const duckdb::FunctionData* bind_data,
                                                         duckdb::column_t index) {
  const ScanJob& job = bind_data->Cast<ScanData>().job;
  const Table& table = *job.scan.table;
  if (index >= job.plan.output.size()) {
    return nullptr;
  }
  const plan::Column& column = job.plan.output[index];
  const std::size_t field = job.scan.IndexOf(column.id);
  if (field >= table.storage.columns.size() || column.type.IsNested()) {
    return nullptr;
  }
  const std::int64_t count =
      DistinctValues(table.properties, table.storage.columns[field].name).value_or(0);
  if (count <= 0) {
    return nullptr;
  }
  auto statistics = duckdb::BaseStatistics::CreateUnknown(DuckDbType(column.type));
  const duckdb::idx_t rows = Cardinality(client, bind_data)->estimated_cardinality;
  statistics.SetDistinctCount(std::min<duckdb::idx_t>(count, rows));
  return statistics.ToUnique();
}

}  // namespace

ScanJob::ScanJob(const plan::Plan& scan_plan, const TableContext& statement)
    : plan(scan_plan),
      scan(*scan_plan.As<plan::Scan>()),
      fs(statement.fs),
      context(statement.On(fs)) {}

void DeclareColumns(const plan::Plan& plan, duckdb::vector<duckdb::LogicalType>& types,
                    duckdb::vector<std::string>& names) {
  for (const plan::Column& column : plan.output) {
    types.push_back(DuckDbType(column.type));
    names.push_back(ColumnName(column.id));
  }
  if (types.empty()) {
    types.emplace_back(duckdb::LogicalTypeId::BOOLEAN);
    names.emplace_back("none");
  }
}

void RegisterScanFunction(duckdb::ExtensionLoader& loader) {
  duckdb::TableFunction function(kScanFunction, {duckdb::LogicalTypeId::BIGINT}, Scan, Bind, Start,
                                 StartThread);
  function.projection_pushdown = true;
  function.filter_pushdown = true;
  function.get_partition_data = SplitNumber;
  function.cardinality = Cardinality;
  function.statistics = DistinctCount;
  loader.RegisterFunction(std::move(function));
}

}  // namespace skep
