// Reading Parquet files into DuckDB's vectors.

#include <algorithm>
#include <deque>
#include <mutex>
#include <new>
#include <numeric>
#include <optional>
#include <utility>

#include <duckdb/common/error_data.hpp>
#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <duckdb/main/connection.hpp>
#include <duckdb/main/database.hpp>

#include "base/transformed.h"
#include "format/batch_rows.h"
#include "format/footer_cache.h"
#include "format/lazy_reader.h"
#include "format/map_keys.h"
#include "format/parquet/decoder.h"
#include "format/parquet/parquet_format.h"
#include "format/parquet/read_planning.h"
#include "format/parquet/statistics.h"
#include "format/vectors.h"
#include "skep/error.h"

namespace skep::parquet {
namespace {

using duckdb::FlatVector;
using duckdb::ListVector;
using duckdb::StructVector;
using duckdb::Vector;

void FillWithNull(Vector& out) {
  out.Reference(duckdb::Value(out.GetType()));
}

// For at most kBatchRows rows.
void RunSteps(std::span<const Step> steps, const ColumnView& in, std::size_t rows, Vector& out) {
  const Step& step = steps.front();
  if (steps.size() == 1) {
    VectorWriter writer(out, step.result);
    return step.kernel({&in, 1}, rows, writer);
  }
  ColumnBuffer between(step.result, rows);
  step.kernel({&in, 1}, rows, between);
  RunSteps(steps.subspan(1), between.View(), rows, out);
}

void ConvertLeaf(const ColumnPlan& plan, Vector& stored, std::size_t rows, Vector& out) {
  if (rows <= kBatchRows) {
    return RunSteps(plan.steps, ViewVector(stored, plan.stored, rows), rows, out);
  }
  // The elements of a batch's lists can be more than a kernel takes.
  for (std::size_t first = 0; first < rows; first += kBatchRows) {
    const std::size_t count = std::min(kBatchRows, rows - first);
    Vector slice(stored, first, first + count);
    Vector converted(out.GetType());
    ConvertLeaf(plan, slice, count, converted);
    duckdb::VectorOperations::Copy(converted, out, count, 0, first);
  }
}

void Convert(const ColumnPlan& plan, Vector& stored, std::size_t rows, Vector& out) {
  if (plan.verbatim) {
    return out.Reference(stored);
  }
  if (plan.shape->kind == Shape::Kind::kLeaf) {
    return ConvertLeaf(plan, stored, rows, out);
  }
  FlatVector::SetValidity(out, FlatVector::Validity(stored));
  const bool list = plan.shape->kind == Shape::Kind::kList;
  if (list) {
    std::copy_n(ListVector::GetData(stored), rows, ListVector::GetData(out));
    rows = ListVector::GetListSize(stored);
    ListVector::Reserve(out, rows);
    ListVector::SetListSize(out, rows);
  }
  const auto member = [&](Vector& parent, std::size_t index) -> Vector& {
    return list ? ListVector::GetEntry(parent) : *StructVector::GetEntries(parent)[index];
  };
  for (std::size_t i = 0; i < plan.member_of_field.size(); ++i) {
    if (const std::optional<std::size_t> index = plan.member_of_field[i]) {
      Convert(plan.members[*index], member(stored, *index), rows, member(out, i));
    } else {
      SetAllNull(member(out, i), rows);
    }
  }
}

// Roughly what the columns take in batches.
double DecodedBytes(std::span<const ColumnPlan> plans, const thrift::RowGroup& group) {
  double bytes = 0;
  for (const ColumnPlan& plan : plans) {
    bytes += DecodedBytes(plan.members, group);
    if (plan.shape != nullptr && plan.shape->kind == Shape::Kind::kLeaf) {
      const thrift::ColumnMetaData& chunk = group.columns[plan.shape->chunk].meta_data;
      bytes += static_cast<double>(chunk.total_uncompressed_size) +
               static_cast<double>(chunk.num_values) * kValueBytes;
    }
  }
  return bytes;
}

// DuckDB's readers name the file that owns them, which is none.
std::string ReasonOf(const std::exception& failure) {
  constexpr std::string_view kPrefix = "Failed to read file \"\": ";
  std::string reason = duckdb::ErrorData(failure).RawMessage();
  return reason.starts_with(kPrefix) ? reason.substr(kPrefix.size()) : reason;
}

// What the end of a file says.
struct FileMetadata {
  explicit FileMetadata(InputFile& file)
      : footer(ReadFooter(file, &seal)), root(ReadShape(footer, file.path())) {}

  std::optional<Seal> seal;
  const thrift::FileMetaData footer;
  const Shape root;
};

class ParquetFileReader final : public LazyReader {
 public:
  ParquetFileReader(const ReadOptions& options, DecoderFactory& decoders, ScanLosses& losses,
                    std::unique_ptr<InputFile> file, std::shared_ptr<const FileMetadata> end,
                    ByteRange range)
      : file_(std::move(file)), end_(std::move(end)), pages_(*file_, end_->seal) {
    const thrift::FileMetaData& footer = end_->footer;
    const Planner planner(options.schema, footer, end_->root, file_->path(), losses);
    for (const std::size_t column : options.projection) {
      const auto used = options.used_fields.find(column);
      plans_.push_back(
          planner.Plan(column, used != options.used_fields.end() ? &used->second : nullptr));
    }
    const RowGroupFilter filter(options.predicate, planner, footer);
    std::int64_t first_row = 0;
    for (const thrift::RowGroup& group : footer.row_groups) {
      const std::int64_t start = group.num_rows > 0 ? StartOf(group.columns[0]) : -1;
      if (start >= range.offset && start - range.offset < range.length && filter.MayMatch(group)) {
        groups_.push_back(&group);
        first_rows_.push_back(first_row);
      }
      first_row += group.num_rows;
    }
    decoder_ = decoders.Open(pages_, plans_);
  }

  bool Advance(duckdb::DataChunk& chunk) override {
    if (batch_end_ == group_rows_) {
      if (groups_.empty()) {
        return false;
      }
      BlameFile([&] { decoder_->StartRowGroup(*groups_.front()); });
      group_rows_ = groups_.front()->num_rows;
      batch_rows_ = BatchRowsFor(DecodedBytes(plans_, *groups_.front()) / group_rows_);
      groups_.pop_front();
      first_row_ = first_rows_.front();
      first_rows_.pop_front();
      batch_end_ = 0;
      reached_.assign(plans_.size(), 0);
    }
    batch_start_ = std::exchange(batch_end_, std::min(batch_end_ + batch_rows_, group_rows_));
    chunk.SetCardinality(batch_end_ - batch_start_);
    return true;
  }

  void Fill(duckdb::DataChunk& chunk, std::size_t column, ChosenRows chosen) override {
    Vector& out = chunk.data[column];
    if (column == plans_.size()) {
      auto* numbers = FlatVector::GetData<std::int64_t>(out);
      std::iota(numbers, numbers + (batch_end_ - batch_start_), first_row_ + batch_start_);
      return KeepRows(out, chosen);
    }
    const ColumnPlan& plan = plans_[column];
    if (plan.shape == nullptr) {
      return FillWithNull(out);
    }
    const std::size_t rows = batch_end_ - batch_start_;
    BlameFile([&] {
      if (const std::size_t behind = batch_start_ - std::exchange(reached_[column], batch_end_);
          behind > 0) {
        decoder_->Skip(column, behind);
      }
      if (plan.verbatim) {
        decoder_->Decode(column, rows, chosen, out);
      } else if (plan.shape->kind == Shape::Kind::kLeaf && !chosen.empty()) {
        Vector stored(DuckDbType(plan.stored));
        decoder_->Decode(column, rows, chosen, stored);
        KeepRows(stored, chosen);
        return ConvertLeaf(plan, stored, chosen.size(), out);
      } else {
        Vector stored(DuckDbType(plan.stored));
        decoder_->Decode(column, rows, {}, stored);
        Convert(plan, stored, rows, out);
      }
      DropRepeatedKeys(out, plan.declared, rows);
      KeepRows(out, chosen);
    });
  }

  std::vector<ReadStep> PlanReads() const {
    return Transformed(groups_, [&](const auto* group) { return ChunksToRead(*group, plans_); });
  }

 private:
  void BlameFile(const auto& read) const {
    try {
      read();
    } catch (const Error&) {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const duckdb::OutOfMemoryException&) {
      throw;
    } catch (const std::exception& failure) {
      ThrowCorrupt(file_->path(), ReasonOf(failure));
    }
  }

  std::unique_ptr<InputFile> file_;
  const std::shared_ptr<const FileMetadata> end_;
  CheckedPages pages_;
  std::vector<ColumnPlan> plans_;
  std::unique_ptr<Decoder> decoder_;
  std::deque<const thrift::RowGroup*> groups_;  // Yet to be started.
  std::deque<std::int64_t> first_rows_;         // Of those, in the file.
  std::int64_t first_row_ = 0;                  // Of the current one.
  // These count the rows of the current one.
  std::size_t group_rows_ = 0;
  std::size_t batch_start_ = 0;
  std::size_t batch_end_ = 0;
  std::vector<std::size_t> reached_;  // By each column's decoder.
  std::size_t batch_rows_ = kBatchRows;
};

// DuckDB's column readers need a client, even when no query is running.
class BareDuckDb {
 public:
  BareDuckDb() {
    duckdb::DBConfig config;
    config.options.load_extensions = false;
    config.options.maximum_threads = 1;
    config.SetOptionByName("enable_external_file_cache", false);
    database_.emplace(nullptr, &config);
    connection_.emplace(*database_);
  }

  duckdb::ClientContext* client() { return connection_->context.get(); }

 private:
  std::optional<duckdb::DuckDB> database_;
  std::optional<duckdb::Connection> connection_;
};

class ParquetScan final : public FormatScan {
 public:
  explicit ParquetScan(ReadOptions options) : options_(std::move(options)) {}

  bool IsSplittable(const std::string& /*path*/) const override { return true; }

  std::unique_ptr<FileReader> Open(std::unique_ptr<InputFile> file, ByteRange range) override {
    auto end = ends_.Get(*file, range, [&] { return std::make_shared<const FileMetadata>(*file); });
    return std::make_unique<ParquetFileReader>(options_, Decoders(), losses_, std::move(file),
                                               std::move(end), range);
  }

  std::vector<ReadStep> PlanReads(std::unique_ptr<InputFile> file, ByteRange range,
                                  const FetchNow& /*fetch*/) override {
    auto end = std::make_shared<const FileMetadata>(*file);
    return ParquetFileReader(options_, Decoders(), losses_, std::move(file), std::move(end), range)
        .PlanReads();
  }

  void Report(Warnings& warnings) const override {
    losses_.Report(options_.schema.table, warnings);
  }

 private:
  // Made on first use, since planning a job starts scans that open no file.
  DecoderFactory& Decoders() {
    const std::scoped_lock lock(mutex_);
    if (!decoders_) {
      if (options_.duckdb == nullptr) {
        thread_local const auto of_this_thread = std::make_shared<BareDuckDb>();
        own_duckdb_ = of_this_thread;
      }
      decoders_ = DecoderFactory::Make(own_duckdb_ ? *own_duckdb_->client() : *options_.duckdb);
    }
    return *decoders_;
  }

  std::mutex mutex_;
  std::shared_ptr<BareDuckDb> own_duckdb_;  // Shared, since each partition may have a scan.
  ReadOptions options_;
  std::unique_ptr<DecoderFactory> decoders_;
  ScanLosses losses_;
  FooterCache<FileMetadata> ends_;
};

}  // namespace

std::unique_ptr<FormatScan> StartParquetScan(ReadOptions options) {
  return std::make_unique<ParquetScan>(std::move(options));
}

}  // namespace skep::parquet
