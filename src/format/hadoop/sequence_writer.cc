// Writing SequenceFiles, with empty keys as Hive does.

#include <utility>

#include "base/strings.h"
#include "format/hadoop/block_writer.h"
#include "format/hadoop/lazy_binary_encoder.h"
#include "format/hadoop/sequence_files.h"
#include "types/binary_forms.h"

namespace skep::hadoop {
namespace {

constexpr std::size_t kEmptyKeySize = 4;

struct SequenceLayout {
  FileSchema schema;
  Header header;
  std::optional<text::CheckedEncoder> text;  // Nullopt for LazyBinarySerDe.
};

class SequenceBuilder final : public BlockBuilder {
 public:
  explicit SequenceBuilder(std::shared_ptr<const SequenceLayout> layout)
      : layout_(std::move(layout)), header_(layout_->header) {}

  std::size_t Add(const Batch& batch, text::Misfits& misfits, const Emit& emit) override {
    // Hadoop's, for blocks and for the distance between markers.
    const std::size_t limit = header_.has_blocks ? 1'000'000 : 100 << 10;
    const text::EncodedLines rows = layout_->text
                                        ? layout_->text->Encode(batch, misfits)
                                        : EncodeBinaryRows(layout_->schema, batch, misfits);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      CheckRowSize(rows[row].size());
      header_.has_blocks ? AddToBlock(rows[row]) : AddRecord(rows[row]);
      ++records_;
      if (bytes_.size() + kEmptyKeySize * records_ >= limit) {
        Flush(emit);
      }
    }
    return rows.text.size();
  }

  void Flush(const Emit& emit) override {
    if (records_ > 0) {
      emit(header_.has_blocks ? EncodeBlock() : bytes_);
    }
    records_ = 0;
    bytes_.clear();
    sizes_.clear();
  }

 private:
  void AppendValue(std::string& out, std::string_view row) const {
    layout_->text ? AppendVariableLength(out, std::ssize(row)) : AppendBigEndian(out, row.size());
    out += row;
  }

  void AddToBlock(std::string_view row) {
    const std::int64_t start = std::ssize(bytes_);
    AppendValue(bytes_, row);
    AppendVariableLength(sizes_, std::ssize(bytes_) - start);
  }

  void AddRecord(std::string_view row) {
    value_.clear();
    AppendValue(value_, row);
    if (header_.codec != text::Codec::kNone) {
      value_ = CompressWhole(header_.codec, value_);
    }
    AppendBigEndian(bytes_, kEmptyKeySize + value_.size());
    AppendBigEndian(bytes_, kEmptyKeySize);
    bytes_.append(kEmptyKeySize, '\0').append(value_);
  }

  std::string EncodeBlock() const {
    std::string block;
    const auto append = [&](std::string_view part) {
      const std::string stored = CompressWhole(header_.codec, part);
      AppendVariableLength(block, std::ssize(stored));
      block += stored;
    };
    AppendVariableLength(block, static_cast<std::int64_t>(records_));
    append(std::string(records_, static_cast<char>(kEmptyKeySize)));
    append(std::string(records_ * kEmptyKeySize, '\0'));
    append(sizes_);
    append(bytes_);
    return block;
  }

  const std::shared_ptr<const SequenceLayout> layout_;
  const Header& header_;
  std::size_t records_ = 0;
  std::string bytes_;  // Whole records, or a block's values.
  std::string sizes_;
  std::string value_;
};

}  // namespace

std::unique_ptr<FileWriter> MakeSequenceWriter(std::unique_ptr<OutputFile> file,
                                               const FileSchema& schema, bool is_binary) {
  const std::string unit =
      ToLower(schema.settings.Text("mapreduce.output.fileoutputformat.compress.type"));
  const text::Codec codec =
      unit == "none" ? text::Codec::kNone : text::OutputCodec(schema.settings);
  const auto layout = std::make_shared<SequenceLayout>(
      schema, Header{.codec = codec,
                     .has_blocks = codec != text::Codec::kNone && unit == "block",
                     .value_class = std::string(is_binary ? kBytesClass : kTextClass)});
  if (!is_binary) {
    layout->text.emplace(schema, text::Framing::kRecords);
  }
  return MakeBlockWriter(std::move(file), layout->header, schema.settings,
                         [layout] { return std::make_unique<SequenceBuilder>(layout); });
}

}  // namespace skep::hadoop
