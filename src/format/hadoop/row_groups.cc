#include "format/hadoop/row_groups.h"

#include "base/strings.h"
#include "format/stream_codec.h"
#include "format/text/line_blocks.h"

namespace skep::hadoop {
namespace {

// A run of NULLs takes no room, so nothing else bounds the rows of a group.
constexpr std::int64_t kMostGroupRows = 1 << 28;

std::size_t ColumnCountOf(const Header& header, const std::string& path) {
  const auto count = ParseInt64(FindProperty(header.metadata, kColumnCountKey).value_or(""));
  if (!count || *count < 1) {
    ThrowCorrupt(path, Container::kRcFile, "its header does not give the number of its columns");
  }
  return *count;
}

std::int64_t Bounded(std::int64_t number, std::int64_t most) {
  if (number < 0 || number > most) {
    throw Damage("a row group's sizes are wrong");
  }
  return number;
}

}  // namespace

void Cells::CheckEnd() const {
  if (repeats_ != 0 || !sizes_.empty() || !cells_.empty()) {
    throw Damage("a column has more cells than its row group has rows");
  }
}

RowGroups::RowGroups(InputFile& file, ByteRange range)
    : file_(file),
      header_(ReadHeader(file, Container::kRcFile)),
      column_count_(ColumnCountOf(header_, file.path())),
      records_(file, header_, range, /*window=*/4 << 10) {}

bool RowGroups::Next() {
  if (!records_.AtRecord()) {
    return false;
  }
  FileCursor& in = records_.in();
  WritableReader sizes(in.Take(12));
  const std::int64_t record_size = sizes.Int();  // As if the key were not compressed.
  const std::int64_t key_size = sizes.Int();
  key_ = Decompress(header_.codec, in.Take(Bounded(sizes.Int(), kLargestBlock)), scratch_);
  WritableReader key(key_);
  rows_ = Bounded(key.VariableLength(), kMostGroupRows);
  const std::int64_t start = in.offset();
  columns_.clear();
  while (columns_.size() < column_count_) {
    const ByteRange stored{in.offset(), Bounded(key.VariableLength(), kLargestBlock)};
    const std::size_t plain_size = Bounded(key.VariableLength(), kLargestBlock);
    columns_.push_back({stored, plain_size, key.Text()});
    in.Skip(stored.length);
  }
  if (std::ssize(key_) != key_size || !key.empty() ||
      in.offset() - start != record_size - key_size) {
    throw Damage("a row group's sizes do not add up");
  }
  return true;
}

Cells RowGroups::Read(std::size_t column) {
  const auto& [stored, plain_size, sizes] = columns_[column];
  const auto bytes = std::make_shared<std::string>();
  const bool is_plain = header_.codec == text::Codec::kNone;
  std::string& target = is_plain ? *bytes : stored_;
  target.reserve(stored.length + text::kBlockPadding);
  target.resize(stored.length);
  file_.ReadAt(stored.offset, target);
  if (!is_plain && plain_size > 0) {
    const std::string_view plain = Decompress(header_.codec, stored_, scratch_);
    bytes->reserve(plain.size() + text::kBlockPadding);
    *bytes = plain;
  }
  if (bytes->size() != plain_size) {
    throw Damage("a column is not the size that its row group says");
  }
  bytes->append(text::kBlockPadding, '\0');
  return {bytes, plain_size, sizes};
}

}  // namespace skep::hadoop
