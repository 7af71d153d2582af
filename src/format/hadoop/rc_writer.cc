// Writing RCFiles.

#include <deque>
#include <utility>

#include "format/hadoop/block_writer.h"
#include "format/hadoop/lazy_binary_encoder.h"
#include "format/hadoop/rc_files.h"
#include "types/binary_forms.h"

namespace skep::hadoop {
namespace {

struct RcLayout {
  FileSchema schema;
  text::Codec codec;
  std::deque<text::CheckedEncoder> text;  // One for each column. None if cells are binary.
};

// With Java's bzip2, which it falls back on, Hive finds no rows in an RCFile and says nothing.
text::Codec RcCodec(const Settings& settings) {
  const text::Codec asked = text::OutputCodec(settings);
  return asked == text::Codec::kBzip2 ? text::Codec::kDeflate : asked;
}

// One column of a row group. Cells::Next reads it.
class CellsBuilder {
 public:
  void Add(std::string_view cell) {
    bytes += cell;
    if (std::ssize(cell) == size_) {
      ++repeats_;
      return;
    }
    EndRun();
    size_ = std::ssize(cell);
    AppendVariableLength(sizes, size_);
  }

  void EndRun() {
    if (repeats_ > 0) {
      AppendVariableLength(sizes, ~std::exchange(repeats_, 0));
    }
  }

  std::string bytes;
  std::string sizes;

 private:
  std::int64_t size_ = -1;
  std::int64_t repeats_ = 0;
};

class RowGroupBuilder final : public BlockBuilder {
 public:
  explicit RowGroupBuilder(std::shared_ptr<const RcLayout> layout)
      : layout_(std::move(layout)), columns_(layout_->schema.columns.size()) {}

  std::size_t Add(const Batch& batch, text::Misfits& misfits, const Emit& emit) override {
    constexpr std::size_t kGroupSize = 4 << 20;  // Hive's.
    std::vector<text::EncodedLines> cells(columns_.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = layout_->text.empty()
                     ? EncodeBinaryCells(layout_->schema, batch, i, misfits)
                     : layout_->text[i].Encode({batch.rows, {batch.columns[i]}}, misfits);
    }
    std::size_t added = 0;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      std::size_t row_size = 1;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        columns_[i].Add(cells[i][row]);
        row_size += cells[i][row].size();
      }
      CheckRowSize(row_size);
      ++rows_;
      added += row_size;
      size_ += row_size;
      if (size_ >= kGroupSize) {
        Flush(emit);
      }
    }
    return added;
  }

  void Flush(const Emit& emit) override {
    if (rows_ == 0) {
      return;
    }
    std::string key;
    std::string values;
    AppendVariableLength(key, std::exchange(rows_, 0));
    for (CellsBuilder& column : columns_) {
      column.EndRun();
      const std::string stored = CompressWhole(layout_->codec, column.bytes);
      AppendVariableLength(key, std::ssize(stored));
      AppendVariableLength(key, std::ssize(column.bytes));
      AppendVariableLength(key, std::ssize(column.sizes));
      key += column.sizes;
      values += stored;
      column = {};
    }
    size_ = 0;
    const std::string stored_key = CompressWhole(layout_->codec, key);
    std::string record;
    AppendBigEndian(record, key.size() + values.size());
    AppendBigEndian(record, key.size());
    AppendBigEndian(record, stored_key.size());
    emit(record.append(stored_key).append(values));
  }

 private:
  const std::shared_ptr<const RcLayout> layout_;
  std::vector<CellsBuilder> columns_;
  std::int64_t rows_ = 0;
  std::size_t size_ = 0;
};

}  // namespace

std::unique_ptr<FileWriter> MakeRcWriter(std::unique_ptr<OutputFile> file, const FileSchema& schema,
                                         bool is_binary) {
  const auto layout = std::make_shared<RcLayout>(schema, RcCodec(schema.settings));
  if (!is_binary) {
    FileSchema alone = schema;
    for (const Field& column : schema.columns) {
      alone.columns = {column};
      layout->text.emplace_back(alone, text::Framing::kCells);
    }
  }
  Header header{
      .container = Container::kRcFile,
      .codec = layout->codec,
      .metadata = {{std::string(kColumnCountKey), std::to_string(schema.columns.size())}}};
  return MakeBlockWriter(std::move(file), std::move(header), schema.settings,
                         [layout] { return std::make_unique<RowGroupBuilder>(layout); });
}

}  // namespace skep::hadoop
