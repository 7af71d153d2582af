// Writing Parquet files as Hive 3.1 does.

#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <new>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "format/parquet/checksums.h"
#include "format/parquet/hive_layout.h"
#include "format/parquet/int96.h"
#include "format/parquet/parquet_format.h"
#include "format/parquet/shredder.h"
#include "skep/error.h"

namespace skep::parquet {
namespace {

// A row group is one task for a reader, so data that compresses well must still make several.
constexpr std::size_t kMaxGroupRows = std::size_t{1} << 20;

// Threads encode in a pipeline. A batch enters under `entry_`, and takes each leaf's lock before it
// lets go of the one before. So no batch overtakes another, and all leaves get the same order.
class ParquetWriter final : public FileWriter {
 public:
  ParquetWriter(std::unique_ptr<OutputFile> file, const FileSchema& schema)
      : table_(schema.table), columns_(schema.columns), file_(std::move(file)) {
    HiveLayout layout(schema);
    row_group_size_ = layout.row_group_size;
    AddLeaves(layout.columns);
    Guarded([&] {
      encoder_ = MakeEncoder({std::move(layout.columns), layout.compression,
                              [this](std::string_view bytes) { return Append(bytes); }});
    });
  }

  // libparquet finishes a file that is left open, which must not reach the disk.
  ~ParquetWriter() override {
    abandoned_ = true;
    encoder_.reset();
  }

  void Write(const Batch& batch) override {
    if (batch.rows == 0) {
      return;
    }
    const Shredder shredded(columns_, batch);
    std::unique_lock held(entry_);
    old_times_.before_1900 |= shredded.old_times().before_1900;
    old_times_.in_calendar_gap |= shredded.old_times().in_calendar_gap;
    if (group_size_ >= row_group_size_ || group_rows_ >= kMaxGroupRows) {
      FinishRowGroup();
    }
    if (group_rows_ == 0) {
      Guarded([&] { encoder_->StartRowGroup(); });
    }
    group_rows_ += batch.rows;
    for (std::size_t i = 0; i < leaves_.size(); ++i) {
      held = std::unique_lock(leaves_[i].mutex);
      Guarded([&] {
        const std::int64_t size = encoder_->Write(i, shredded.leaves()[i]);
        group_size_ += size - std::exchange(leaves_[i].size, size);
      });
    }
  }

  std::int64_t EstimatedSize() const override { return written_ + group_size_; }

  std::int64_t Close() override {
    const std::scoped_lock lock(entry_);
    FinishRowGroup();
    ending_.emplace();
    Guarded([&] { encoder_->Close(Metadata()); });
    seal_.Seal(*ending_);
    file_->Append(*ending_);
    file_->Close();
    return written_ += std::ssize(*ending_);
  }

  void Report(Warnings& warnings) const override {
    if (old_times_.in_calendar_gap) {
      warnings.Add(fmt::format(
          "timestamps of {} from 1582-10-05 to 1582-10-14 will read back ten days later, since "
          "Hive's Parquet calendar lacks those days.",
          table_));
    }
  }

 private:
  struct LeafState {
    std::mutex mutex;
    std::int64_t size = 0;
  };

  void AddLeaves(const std::vector<SchemaNode>& nodes) {
    for (const SchemaNode& node : nodes) {
      if (node.storage != SchemaNode::Storage::kGroup) {
        leaves_.emplace_back();
      }
      AddLeaves(node.children);
    }
  }

  // With `entry_` held.
  void FinishRowGroup() {
    for (LeafState& leaf : leaves_) {
      const std::scoped_lock after_earlier_batches(leaf.mutex);
      leaf.size = 0;
    }
    if (std::exchange(group_rows_, 0) > 0) {
      Guarded([&] { encoder_->FinishRowGroup(); });
    }
    group_size_ = 0;
  }

  // Timestamps are not shifted, so their zone is UTC. Dates are proleptic, which Hive 3.1 assumes
  // and Hive 4 can be told. Spark refuses or misreads old times unless its own keys explain them.
  std::map<std::string, std::string> Metadata() const {
    std::map<std::string, std::string> metadata;
    metadata.emplace(kWriterZoneKey, "UTC");
    metadata.emplace(kLegacyZoneRulesKey, "false");
    metadata.emplace(kProlepticDatesKey, "true");
    if (old_times_.before_1900) {
      metadata.emplace(kSparkVersionKey, "3.1.0");
      metadata.emplace(kSparkHybridInt96Key, "");
      metadata.emplace(kSparkZoneKey, "UTC");
    }
    return metadata;
  }

  bool Append(std::string_view bytes) noexcept {
    if (abandoned_) {
      return true;
    }
    try {
      if (ending_) {
        ending_->append(bytes);
      } else {
        seal_.AddPages(bytes);
        file_->Append(bytes);
        written_ += std::ssize(bytes);
      }
      return true;
    } catch (...) {
      RecordFailure(std::current_exception());
      return false;
    }
  }

  void RecordFailure(std::exception_ptr failure) {
    const std::scoped_lock lock(failure_mutex_);
    if (!abandoned_) {
      failure_ = std::move(failure);
      abandoned_ = true;
    }
  }

  // Calls the encoder. The first failure, the file's own if it had one, is thrown from then on.
  template <class Call>
  void Guarded(Call call) {
    try {
      if (!abandoned_) {
        call();
      }
    } catch (const Error&) {
      RecordFailure(std::current_exception());
    } catch (const std::bad_alloc&) {
      RecordFailure(std::current_exception());
    } catch (const std::exception& failure) {
      RecordFailure(std::make_exception_ptr(Error(
          ErrorCode::kIo, fmt::format("cannot write {}: {}", file_->path(), failure.what()))));
    }
    if (abandoned_) {
      std::rethrow_exception(failure_);
    }
  }

  const std::string table_;
  const std::vector<Field> columns_;
  std::int64_t row_group_size_;
  std::unique_ptr<OutputFile> file_;
  SealWriter seal_;
  std::optional<std::string> ending_;  // What follows the pages, once they are all written.
  std::atomic<std::int64_t> written_ = 0;
  std::atomic<std::int64_t> group_size_ = 0;

  std::mutex failure_mutex_;
  std::exception_ptr failure_;  // Set once, before `abandoned_`.
  std::atomic<bool> abandoned_ = false;

  std::mutex entry_;
  std::size_t group_rows_ = 0;
  OldTimes old_times_;
  std::deque<LeafState> leaves_;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace

std::unique_ptr<FileWriter> MakeParquetWriter(std::unique_ptr<OutputFile> file,
                                              const FileSchema& schema) {
  return std::make_unique<ParquetWriter>(std::move(file), schema);
}

}  // namespace skep::parquet
