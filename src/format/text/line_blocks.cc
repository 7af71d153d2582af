#include "format/text/line_blocks.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include <fmt/format.h>

#include "base/sole_owner.h"
#include "format/text/signatures.h"
#include "fs/paths.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep::text {
namespace {

// Small enough to stay in the processor's cache from the read to the last column.
constexpr std::int64_t kBlockSize = 256 << 10;
// How far to read past a range for the end of its last line, at first.
constexpr std::int64_t kOverrun = 4 << 10;
constexpr std::size_t kPoolSize = 16;
constexpr std::int64_t kNoEnd = std::numeric_limits<std::int64_t>::max();

bool IsLineEnd(char byte) {
  return byte == '\n' || byte == '\r';
}

// The size of `text` up to the last line end in it, inclusive.
std::size_t WholeLines(std::string_view text) {
  std::size_t size = text.size();
  while (size > 0 && !IsLineEnd(text[size - 1])) {
    --size;
  }
  return size;
}

// Where the line after the one that holds `position` starts. `lines` are whole.
std::size_t NextLine(std::string_view lines, std::size_t position) {
  while (!IsLineEnd(lines[position])) {
    ++position;
  }
  return position + (lines.substr(position).starts_with("\r\n") ? 2 : 1);
}

std::string_view WithoutLastLine(std::string_view lines) {
  lines.remove_suffix(lines.ends_with("\r\n") ? 2 : 1);
  return lines.substr(0, WholeLines(lines));
}

// Wide text is decoded before its lines are found.
Charset CharsetOfLines(const Dialect& dialect) {
  return dialect.charset.IsWide() ? Charset() : dialect.charset;
}

}  // namespace

bool IsSplittable(std::string_view path, const Dialect& dialect) {
  const Codec codec = CodecOfFile(path);
  // To list a remote file's blocks would take a request for each.
  const bool can_seek = codec == Codec::kNone ||
                        (codec == Codec::kLzop && dialect.header_lines == 0 && !IsRemote(path));
  return can_seek && dialect.footer_lines == 0 && !dialect.charset.IsWide();
}

LineBlocks::LineBlocks(InputFile& file, const Dialect& dialect, ByteRange range,
                       std::span<const LzopBlock> lzop_blocks)
    : file_(file),
      dialect_(dialect),
      decoder_(CharsetOfLines(dialect), kReplacementCharacter),
      end_(range.offset + range.length),
      lines_to_skip_(dialect.header_lines),
      finished_(range.length == 0 || IsLzopIndex(file.path())) {
  if (finished_) {
    return;
  }
  if (!lzop_blocks.empty()) {
    StartAmong(lzop_blocks, range);
    return;
  }
  const Codec codec = CodecOfFile(file.path());
  if (codec != Codec::kNone || !IsSplittable(file.path(), dialect)) {
    end_ = kNoEnd;
    finished_ = range.offset > 0;
    if (dialect.charset.IsWide()) {
      stream_ = OpenContent(file, codec, dialect.charset);
    } else if (codec != Codec::kNone) {
      stream_ = OpenContent(file, codec);
    }
    return;
  }
  // If only header lines start before the range, reading from the top gives the same rows.
  starts_file_ = range.offset == 0 ||
                 (dialect.header_lines > 0 && !LineBlocks(file, dialect, {0, range.offset}).Next());
  if (!starts_file_) {
    // The line that holds the byte before the range is not the range's own.
    offset_ = range.offset - 1;
    lines_to_skip_ = 1;
  }
}

// A range owns the blocks that start in it, and so the lines that follow a line end in those.
void LineBlocks::StartAmong(std::span<const LzopBlock> blocks, ByteRange range) {
  const auto first = std::ranges::lower_bound(blocks, range.offset, {}, &LzopBlock::offset);
  const auto last = std::ranges::lower_bound(blocks, range.end(), {}, &LzopBlock::offset);
  finished_ = first == last;
  if (!finished_) {
    stream_ = OpenLzop(file_, *first);
    starts_file_ = first == blocks.begin();
    lines_to_skip_ = starts_file_ ? 0 : 1;
    offset_ = first->plain_offset;
    end_ = last == blocks.end() ? kNoEnd : last->plain_offset + 1;
  }
}

ByteRange LineBlocks::BytesToRead() const {
  return {offset_, finished_ ? 0 : std::min(end_, file_.size()) + 4 * kOverrun - offset_};
}

std::optional<Block> LineBlocks::Next() {
  while (!finished_) {
    ReadMore();
    std::string_view lines = TakeLines();
    SkipLeadingLines(lines);
    if (!lines.empty()) {
      return Decode(lines, offset_ - std::ssize(unread_) - std::ssize(lines));
    }
  }
  return std::nullopt;
}

std::shared_ptr<LineBlocks::Buffer> LineBlocks::UnusedBuffer(std::size_t capacity) {
  for (const auto& buffer : pool_) {
    if (IsSoleOwner(buffer) && buffer->capacity >= capacity) {
      return buffer;
    }
  }
  // Blocks differ by the part of a line that they start with; spare room lets them share buffers.
  const bool pooled = pool_.size() < kPoolSize && capacity <= 4 * kBlockSize;
  capacity += pooled ? capacity / 8 : 0;
  auto buffer = std::make_shared<Buffer>(
      std::make_unique_for_overwrite<char[]>(capacity + kBlockPadding), capacity);
  if (pooled) {
    pool_.push_back(buffer);
  }
  return buffer;
}

std::size_t LineBlocks::Fetch(std::span<char> out) {
  if (stream_) {
    return stream_->Read(out);
  }
  out = out.first(std::clamp<std::int64_t>(file_.size() - offset_, 0, std::ssize(out)));
  file_.ReadAt(offset_, out);
  return out.size();
}

void LineBlocks::ReadMore() {
  if (unread_.size() > kMaxLineSize) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("{} has a line of more than {} MB", file_.path(), kMaxLineSize >> 20),
                "Check that it is a text file whose lines end at LF, CR or CRLF.");
  }
  const std::int64_t end = stream_ ? end_ : std::min(end_, file_.size());
  const auto step = std::clamp<std::int64_t>(end - offset_, 0, kBlockSize - kOverrun) + kOverrun;
  // Doubling keeps the copying of a long line linear.
  const std::size_t wanted =
      std::max<std::size_t>(step, std::min(unread_.size(), kMaxLineSize - unread_.size()));

  std::shared_ptr<Buffer> next = UnusedBuffer(unread_.size() + wanted + 1);
  char* const bytes = next->bytes.get();
  std::ranges::copy(unread_, bytes);
  const std::size_t fetched = Fetch({bytes + unread_.size(), wanted});
  std::size_t size = unread_.size() + fetched;
  if (offset_ == 0 && !stream_) {
    RefuseOtherFormats(file_, std::string_view(bytes, size));
  }
  const std::size_t mark =
      offset_ == 0 && starts_file_ && std::string_view(bytes, size).starts_with(kByteOrderMark)
          ? kByteOrderMark.size()
          : 0;
  offset_ += static_cast<std::int64_t>(fetched);
  finished_ = fetched < wanted;
  if (finished_ && size > mark && !IsLineEnd(bytes[size - 1])) {
    bytes[size++] = '\n';
    ++offset_;
  }
  std::memset(bytes + size, 0, kBlockPadding);
  buffer_ = std::move(next);
  unread_ = {bytes + mark, size - mark};
}

std::string_view LineBlocks::TakeLines() {
  std::string_view lines = unread_;
  if (!finished_ && lines.ends_with('\r')) {
    lines.remove_suffix(1);  // Its LF may be yet to come.
  }
  lines = lines.substr(0, WholeLines(lines));

  // Lines that may prove to be the footer wait for the next block.
  for (std::int64_t i = 0; i < dialect_.footer_lines && !lines.empty(); ++i) {
    lines = WithoutLastLine(lines);
  }
  // The range can end inside the byte order mark, and still owns the first line.
  const std::int64_t last_owned =
      std::max<std::int64_t>(end_ - 1 - (offset_ - std::ssize(unread_)), 0);
  if (last_owned < std::ssize(lines)) {
    lines = lines.substr(0, NextLine(lines, last_owned));
    finished_ = true;
  }
  unread_.remove_prefix(lines.size());
  return lines;
}

void LineBlocks::SkipLeadingLines(std::string_view& lines) {
  for (; lines_to_skip_ > 0 && !lines.empty(); --lines_to_skip_) {
    lines.remove_prefix(NextLine(lines, 0));
  }
}

Block LineBlocks::Decode(std::string_view lines, std::int64_t offset) {
  const Charset& charset = dialect_.charset;
  // LazySimpleSerDe alone takes bytes as they are; the others make Java strings of them.
  if (dialect_.KeepsBytes() || ((charset.IsUtf8() || charset.IsWide()) && IsValidUtf8(lines))) {
    return {buffer_, lines, false, charset.IsWide() ? std::nullopt : std::optional(offset)};
  }
  decoded_.clear();
  const std::size_t replacements = decoder_.Append(lines, /*last=*/true, decoded_);
  // A damaged character may have swallowed the last line end.
  if (decoded_.empty() || !IsLineEnd(decoded_.back())) {
    decoded_ += '\n';
  }
  const std::shared_ptr<Buffer> buffer = UnusedBuffer(decoded_.size());
  char* const end = std::ranges::copy(decoded_, buffer->bytes.get()).out;
  std::memset(end, 0, kBlockPadding);
  return {buffer, {buffer->bytes.get(), end}, replacements > 0};
}

}  // namespace skep::text
