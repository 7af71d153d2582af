// Writing a Parquet file from any number of threads.

#include <atomic>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "format/checksum.h"
#include "format/encoder_slots.h"
#include "format/parquet/checksums.h"
#include "format/parquet/int96.h"
#include "format/parquet/parquet_format.h"
#include "format/parquet/row_group_encoder.h"
#include "format/parquet/thrift_writer.h"

namespace skep::parquet {
namespace {

// Lays row groups end to end, and writes what describes them all. Used by one thread at a time.
class RowGroupAssembler {
 public:
  RowGroupAssembler(std::unique_ptr<OutputFile> file, const FileLayout& layout)
      : file_(std::move(file)), layout_(layout) {}

  OldTimes old_times() const { return old_times_; }

  // Returns its size.
  std::int64_t Append(EncodedRowGroup encoded) {
    old_times_.before_1900 |= encoded.old_times.before_1900;
    old_times_.in_calendar_gap |= encoded.old_times.in_calendar_gap;
    footer_.num_rows += encoded.rows;
    thrift::RowGroup& group = footer_.row_groups.emplace_back();
    group.num_rows = encoded.rows;
    group.__set_file_offset(offset_);
    group.columns.reserve(encoded.chunks.size());
    for (EncodedChunk& chunk : encoded.chunks) {
      group.total_byte_size += chunk.metadata.total_uncompressed_size;
      AppendChunk(std::move(chunk), group.columns.emplace_back());
    }
    Flush();
    group.__set_total_compressed_size(offset_ - group.file_offset);
    return group.total_compressed_size;
  }

  // Returns the file's size.
  std::int64_t Close() {
    for (thrift::RowGroup& group : footer_.row_groups) {
      for (thrift::ColumnChunk& chunk : group.columns) {
        chunk.column_index_offset += offset_;
        chunk.offset_index_offset += offset_ + std::ssize(column_indexes_);
      }
    }
    std::string ending = std::move(column_indexes_) + offset_indexes_;
    const std::size_t footer_start = ending.size();
    CompleteFooter();
    AppendThrift(ending, footer_);
    AppendWord(ending, ending.size() - footer_start);
    ending += kMagic;
    seal_.Seal(ending);
    Put(ending);
    Flush();
    file_->Close();
    return offset_;
  }

 private:
  // The offsets of the page indexes count from the first of their kind, until the file is closed.
  void AppendChunk(EncodedChunk encoded, thrift::ColumnChunk& chunk) {
    chunk.__set_meta_data(encoded.metadata);
    thrift::OffsetIndex locations;
    for (const EncodedPage& page : encoded.pages) {
      if (encoded.has_dictionary && &page == &encoded.pages.front()) {
        chunk.meta_data.__set_dictionary_page_offset(offset_);
      } else {
        thrift::PageLocation& location = locations.page_locations.emplace_back();
        location.offset = offset_;
        location.compressed_page_size = static_cast<std::int32_t>(page.bytes.size());
        location.first_row_index = page.first_row;
      }
      seal_.AddPage(page.bytes, page.header_size);
      Put(page.bytes);
    }
    chunk.meta_data.data_page_offset = locations.page_locations.front().offset;
    chunk.__set_offset_index_offset(std::ssize(offset_indexes_));
    AppendThrift(offset_indexes_, locations);
    chunk.__set_offset_index_length(
        static_cast<std::int32_t>(std::ssize(offset_indexes_) - chunk.offset_index_offset));
    if (!encoded.column_index.empty()) {
      chunk.__set_column_index_offset(std::ssize(column_indexes_));
      chunk.__set_column_index_length(static_cast<std::int32_t>(encoded.column_index.size()));
      column_indexes_ += encoded.column_index;
    }
  }

  // Small pages are joined, and large ones are not copied.
  void Put(std::string_view bytes) {
    constexpr std::size_t kLeastWrite = 128 << 10;
    if (bytes.size() >= kLeastWrite) {
      Flush();
      file_->Append(bytes);
    } else if (unwritten_.append(bytes).size() >= 4 * kLeastWrite) {
      Flush();
    }
    offset_ += std::ssize(bytes);
  }

  void Flush() {
    if (!unwritten_.empty()) {
      file_->Append(unwritten_);
      unwritten_.clear();
    }
  }

  // Timestamps are not shifted, so their zone is UTC. Dates are proleptic, which Hive 3.1 assumes
  // and Hive 4 can be told. Spark refuses or misreads old times unless its own keys explain them.
  void CompleteFooter() {
    footer_.version = 1;
    footer_.schema = layout_.elements;
    // Apache's Java reader ignores the statistics of strings unless it can parse this.
    footer_.__set_created_by("skep version " SKEP_VERSION " (build release)");
    thrift::ColumnOrder by_type;
    by_type.__set_TYPE_ORDER({});
    footer_.column_orders.assign(layout_.leaves.size(), by_type);
    footer_.__isset.column_orders = footer_.__isset.key_value_metadata = true;
    const auto add = [&](std::string_view key, const std::string& value) {
      thrift::KeyValue& entry = footer_.key_value_metadata.emplace_back();
      entry.key = key;
      entry.__set_value(value);
    };
    add(kWriterZoneKey, "UTC");
    add(kLegacyZoneRulesKey, "false");
    add(kProlepticDatesKey, "true");
    if (old_times_.before_1900 && !layout_.ids) {
      add(kSparkVersionKey, "3.1.0");
      add(kSparkHybridInt96Key, "");
      add(kSparkZoneKey, "UTC");
    }
  }

  const std::unique_ptr<OutputFile> file_;
  const FileLayout& layout_;
  std::string unwritten_{kMagic};
  std::int64_t offset_ = std::ssize(kMagic);
  SealWriter seal_;
  thrift::FileMetaData footer_;
  std::string column_indexes_;
  std::string offset_indexes_;
  OldTimes old_times_;
};

class ParquetWriter final : public FileWriter {
 public:
  ParquetWriter(std::unique_ptr<OutputFile> file, const FileSchema& schema)
      : table_(schema.table),
        layout_(schema),
        assembler_(std::move(file), layout_),
        slots_([this] { return std::make_unique<RowGroupEncoder>(layout_); }) {}

  void Write(const Batch& batch) override {
    if (batch.rows == 0) {
      return;
    }
    slots_.Use([&](RowGroupEncoder& encoder) {
      const std::int64_t before = encoder.size();
      const std::int64_t added = encoder.Add(batch);
      size_ += encoder.size() - before;
      if (encoder.full()) {
        FinishRowGroup(encoder);
      }
      return added;
    });
  }

  std::int64_t EstimatedSize() const override { return size_; }

  std::int64_t Close() override {
    slots_.ForEach([&](RowGroupEncoder& encoder) {
      if (!encoder.empty()) {
        FinishRowGroup(encoder);
      }
    });
    return assembler_.Close();
  }

  void Report(Warnings& warnings) const override {
    if (assembler_.old_times().in_calendar_gap) {
      warnings.Add(fmt::format(
          "timestamps of {} from 1582-10-05 to 1582-10-14 will read back ten days later, since "
          "Hive's Parquet calendar lacks those days.",
          table_));
    }
  }

 private:
  void FinishRowGroup(RowGroupEncoder& encoder) {
    const std::int64_t estimate = encoder.size();
    EncodedRowGroup group = encoder.Finish();
    const std::scoped_lock lock(assembler_mutex_);
    size_ += assembler_.Append(std::move(group)) - estimate;
  }

  const std::string table_;
  const FileLayout layout_;
  std::atomic<std::int64_t> size_ = 0;
  std::mutex assembler_mutex_;
  RowGroupAssembler assembler_;
  EncoderSlots<RowGroupEncoder> slots_;
};

}  // namespace

std::unique_ptr<FileWriter> MakeParquetWriter(std::unique_ptr<OutputFile> file,
                                              const FileSchema& schema) {
  return std::make_unique<ParquetWriter>(std::move(file), schema);
}

}  // namespace skep::parquet
