// Reads the lines that belong to a range of a file, many at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "format/text/byte_stream.h"
#include "format/text/dialect.h"
#include "format/text/lzop.h"
#include "fs/read_steps.h"

namespace skep::text {

// This many bytes after a block can be read, so that loads need not stop at the end of a field.
inline constexpr std::size_t kBlockPadding = 64;
inline constexpr std::size_t kMaxLineSize = std::size_t{64} << 20;

// Whole lines in UTF-8, each with its line end. The memory never changes while `owner` is held.
struct Block {
  std::shared_ptr<const void> owner;
  std::string_view text;
  bool has_replacements = false;  // For bytes that were not valid in the file's encoding.
  // Where the text starts in the file's content. Nullopt if it has been recoded.
  std::optional<std::int64_t> offset;
  // Given for records, which may hold line breaks. One LF follows each. Valid until the next block.
  std::span<const std::uint32_t> record_sizes;
};

class BlockSource {
 public:
  virtual ~BlockSource() = default;

  // Never an empty block. Nullopt at the end.
  virtual std::optional<Block> Next() = 0;
  // Whether the first line returned is the first after the file's header.
  virtual bool starts_file() const = 0;
};

bool IsSplittable(std::string_view path, const Dialect& dialect);

// Leaves out a byte order mark, the header and the footer. All of a file that cannot be split
// belongs to the range that starts at 0.
class LineBlocks final : public BlockSource {
 public:
  // `file` and `dialect` must outlive it. Part of an lzop file needs the list of its blocks.
  LineBlocks(InputFile& file, const Dialect& dialect, ByteRange range,
             std::span<const LzopBlock> lzop_blocks = {});

  std::optional<Block> Next() override;
  bool starts_file() const override { return starts_file_; }

  // Before Next: the part of the file that it will read, unless its last line is a long one.
  ByteRange BytesToRead() const;

 private:
  struct Buffer {
    std::unique_ptr<char[]> bytes;
    std::size_t capacity;
  };

  void StartAmong(std::span<const LzopBlock> blocks, ByteRange range);
  std::shared_ptr<Buffer> UnusedBuffer(std::size_t capacity);
  void ReadMore();
  std::size_t Fetch(std::span<char> out);
  std::string_view TakeLines();
  void SkipLeadingLines(std::string_view& lines);
  Block Decode(std::string_view lines, std::int64_t offset);

  InputFile& file_;
  const Dialect& dialect_;
  std::unique_ptr<ByteStream> stream_;  // If the file is compressed, or its charset wide.
  CharsetDecoder decoder_;
  std::string decoded_;
  std::int64_t offset_ = 0;  // Of the byte after `unread_`, in the file or the stream.
  std::int64_t end_;         // Lines that start here or later are another range's.
  std::int64_t lines_to_skip_;
  bool starts_file_ = true;
  bool finished_ = false;
  std::vector<std::shared_ptr<Buffer>> pool_;
  std::shared_ptr<Buffer> buffer_;
  std::string_view unread_;  // In `buffer_`. Starts a line.
};

}  // namespace skep::text
