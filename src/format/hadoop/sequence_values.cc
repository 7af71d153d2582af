// Reading the values of a SequenceFile's records.

#include <fmt/format.h>

#include "base/strings.h"
#include "format/hadoop/container.h"
#include "format/hadoop/sequence_files.h"
#include "format/stream_codec.h"
#include "format/writable_reader.h"
#include "skep/error.h"

namespace skep::hadoop {
namespace {

class SequenceValues final : public text::RecordSource {
 public:
  SequenceValues(InputFile& file, ByteRange range)
      : path_(file.path()),
        header_(ReadHeader(file, Container::kSequenceFile)),
        is_text_(header_.value_class == kTextClass),
        records_(file, header_, range, /*window=*/256 << 10) {
    if (!is_text_ && header_.value_class != kBytesClass) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("the values in {} are of the Java class {}", path_,
                              QuoteString(header_.value_class)),
                  "Hive's SerDes take only Text and BytesWritable.");
    }
  }

  std::optional<std::string_view> Next() override {
    return BlameFile(path_, Container::kSequenceFile, [&]() -> std::optional<std::string_view> {
      const std::optional<std::string_view> value =
          header_.has_blocks ? NextOfBlock() : NextOfRecord();
      if (!value) {
        return std::nullopt;
      }
      WritableReader in(*value);
      const std::int64_t size = is_text_ ? in.VariableLength() : in.Int();
      if (size != std::ssize(in.rest())) {
        throw Damage("a value is not the size of its record");
      }
      return in.rest();
    });
  }

 private:
  std::string_view TakeStored(std::int64_t size) {
    if (size > kLargestBlock) {
      throw Damage("a record is larger than 1 GB");
    }
    return records_.in().Take(size);
  }

  // Its size, its key's size, its key and its value.
  std::optional<std::string_view> NextOfRecord() {
    if (!records_.AtRecord()) {
      return std::nullopt;
    }
    WritableReader sizes(records_.in().Take(8));
    const std::int32_t size = sizes.Int();
    const std::int32_t key_size = sizes.Int();
    WritableReader record(TakeStored(size));
    record.Take(key_size);
    return Decompress(header_.codec, record.rest(), values_scratch_);
  }

  std::optional<std::string_view> NextOfBlock() {
    while (records_left_ == 0) {
      if (!sizes_.empty() || !values_.empty()) {
        throw Damage("a block has bytes after its last record");
      }
      if (!records_.AtRecord()) {
        return std::nullopt;
      }
      ReadBlock();
    }
    --records_left_;
    return values_.Take(sizes_.VariableLength());
  }

  // The number of records, then the keys' sizes, the keys, the values' sizes and the values.
  void ReadBlock() {
    records_left_ = TakeNumber();
    if (!records_.follows_marker() || records_left_ < 0 || header_.codec == text::Codec::kNone) {
      throw Damage("a block does not begin as one should");
    }
    records_.in().Skip(TakeNumber());
    records_.in().Skip(TakeNumber());
    sizes_ = WritableReader(Decompress(header_.codec, TakeStored(TakeNumber()), sizes_scratch_));
    values_ = WritableReader(Decompress(header_.codec, TakeStored(TakeNumber()), values_scratch_));
  }

  std::int64_t TakeNumber() {
    constexpr std::int64_t kLongestNumber = 9;
    const std::string_view next = records_.in().Peek(kLongestNumber);
    WritableReader in(next);
    const std::int64_t number = in.VariableLength();
    records_.in().Skip(std::ssize(next) - std::ssize(in.rest()));
    return number;
  }

  const std::string& path_;
  const Header header_;
  const bool is_text_;
  RecordCursor records_;
  std::string sizes_scratch_;
  std::string values_scratch_;
  // Of the current block.
  std::int64_t records_left_ = 0;
  WritableReader sizes_;
  WritableReader values_;
};

}  // namespace

std::unique_ptr<text::RecordSource> OpenValues(InputFile& file, ByteRange range) {
  return std::make_unique<SequenceValues>(file, range);
}

}  // namespace skep::hadoop
