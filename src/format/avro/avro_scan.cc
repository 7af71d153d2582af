// Reading Avro files into DuckDB's vectors.

#include <algorithm>
#include <deque>
#include <utility>

#include "format/avro/avro_format.h"
#include "format/avro/hive_types.h"
#include "format/avro/row_decoder.h"
#include "format/batch_rows.h"
#include "format/map_keys.h"
#include "format/vectors.h"
#include "fs/paths.h"

namespace skep::avro {
namespace {

std::size_t CountValues(const Type& type) {
  std::size_t count = 1;
  for (const Field& member : type.children()) {
    count += CountValues(member.type);
  }
  return count;
}

// Even a count of the rows decodes them all, since nothing else vouches for a block's number.
class AvroFileReader final : public FileReader {
 public:
  AvroFileReader(const ReadOptions& options, const Schema* table_schema, ScanLosses& losses,
                 std::unique_ptr<InputFile> file, ByteRange range)
      : options_(options),
        file_(std::move(file)),
        header_(ReadHeader(*file_)),
        blocks_(*file_, header_, range),
        decoder_(PlanRow(options, table_schema, header_, file_->path(), losses), options.schema),
        next_row_(options.row_numbers ? blocks_.RowsBefore() : 0) {
    for (const std::size_t column : options.projection) {
      const Type& type = types_.emplace_back(options.schema.columns[column].type);
      firsts_.push_back(std::ranges::find(options.projection, column) - options.projection.begin());
      row_bytes_ += kValueBytes * static_cast<double>(CountValues(type));
    }
  }

  bool Next(duckdb::DataChunk& chunk) override {
    std::deque<VectorWriter> writers;
    std::vector<ColumnWriter*> columns;
    columns.reserve(types_.size());
    for (const Type& type : types_) {
      columns.push_back(&writers.emplace_back(chunk.data[columns.size()], type));
    }
    decoder_.StartBatch(columns);
    const std::size_t rows = BlameFile(file_->path(), [&] { return ReadRows(); });
    decoder_.FinishBatch();
    for (std::size_t i = 0; i < types_.size(); ++i) {
      // The plan fills a column that is asked for twice only the first time.
      if (const std::size_t first = firsts_[i]; first < i) {
        chunk.data[i].Reference(chunk.data[first]);
      } else {
        DropRepeatedKeys(chunk.data[i], types_[i], rows);
      }
    }
    if (options_.row_numbers) {
      VectorWriter numbers(chunk.data.back(), TypeKind::kBigInt);
      for (std::size_t row = 0; row < rows; ++row) {
        numbers.Set(row, next_row_++);
      }
    }
    chunk.SetCardinality(rows);
    return rows > 0;
  }

 private:
  // The size of a row is known only once it has been read, so a batch ends when it is large.
  std::size_t ReadRows() {
    const std::size_t most = BatchRowsFor(row_bytes_);
    std::size_t rows = 0;
    for (std::int64_t room = kBatchBytes; rows < most && room > 0 && HasRows();) {
      const std::int64_t before = Progress();
      decoder_.Read(in_, rows++);
      room -= Progress() - before;
      --rows_left_;
    }
    return rows;
  }

  // Grows by about the memory that the values take in a batch.
  std::int64_t Progress() const {
    return in_.items() * static_cast<std::int64_t>(kValueBytes) - std::ssize(in_.rest());
  }

  bool HasRows() {
    while (rows_left_ == 0) {
      if (!in_.rest().empty()) {
        Decoder::Fail("a block has bytes after its last row");
      }
      std::optional<Block> block = blocks_.Next();
      if (!block) {
        return false;
      }
      stored_ = std::move(block->bytes);
      in_ = Decoder(Decompress(header_.codec, stored_, scratch_));
      rows_left_ = block->rows;
      if (rows_left_ > std::ssize(in_.rest()) + kMostEmptyValues) {
        Decoder::Fail("a block has more rows than it could hold");
      }
    }
    return true;
  }

  const ReadOptions& options_;
  const std::unique_ptr<InputFile> file_;
  const Header header_;
  BlockReader blocks_;
  RowDecoder decoder_;
  std::vector<Type> types_;
  std::vector<std::size_t> firsts_;  // Where each column first is in the projection.
  double row_bytes_ = 0;
  std::int64_t next_row_;
  // Of the current block.
  std::string stored_;
  std::string scratch_;
  Decoder in_{""};
  std::int64_t rows_left_ = 0;
};

class AvroScan final : public FormatScan {
 public:
  explicit AvroScan(ReadOptions options) : options_(std::move(options)) {
    const FileSchema& schema = options_.schema;
    if (const auto text = FindProperty(schema.properties, kLiteralProperty); text && !schema.ids) {
      table_schema_ = ParseSchema(*text, kTableSubject);
    }
  }

  // To number its rows, a later range would make a request for each block before it.
  bool IsSplittable(const std::string& path) const override {
    return !options_.row_numbers || !IsRemote(path);
  }

  std::unique_ptr<FileReader> Open(std::unique_ptr<InputFile> file, ByteRange range) override {
    return std::make_unique<AvroFileReader>(options_, table_schema_.get(), losses_, std::move(file),
                                            range);
  }

  std::vector<ReadStep> PlanReads(std::unique_ptr<InputFile> file, ByteRange range,
                                  const FetchNow& /*fetch*/) override {
    constexpr std::int64_t kUsualOverrun = 128 << 10;  // For the rest of the last block.
    const std::int64_t end =
        std::min(range.offset + std::min(range.length, file->size()) + kUsualOverrun, file->size());
    const std::int64_t start = range.offset - kMarkerSize;
    if (start <= kUsualHeaderSize) {
      return {{ByteRange{0, end}}};
    }
    return {{ByteRange{0, kUsualHeaderSize}}, {ByteRange{start, end - start}}};
  }

  void Report(Warnings& warnings) const override {
    losses_.Report(options_.schema.table, warnings);
  }

 private:
  const ReadOptions options_;
  SchemaPtr table_schema_;
  ScanLosses losses_;
};

}  // namespace

std::unique_ptr<FormatScan> StartAvroScan(ReadOptions options) {
  return std::make_unique<AvroScan>(std::move(options));
}

}  // namespace skep::avro
