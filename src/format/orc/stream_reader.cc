#include "format/orc/stream_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <orc/Exceptions.hh>

namespace skep::orc_format {
namespace {

using Stored = std::span<const std::uint8_t>;

constexpr std::size_t kBlockHeaderSize = 3;
constexpr std::size_t kPlainReadSize = 128 << 10;

}  // namespace

BlockCodec BlockCodecOf(orc::CompressionKind codec) {
  switch (codec) {
    case orc::CompressionKind_ZLIB:
      return BlockCodec::kDeflate;
    case orc::CompressionKind_LZ4:
      return BlockCodec::kLz4;
    case orc::CompressionKind_LZO:
      return BlockCodec::kLzo;
    case orc::CompressionKind_SNAPPY:
      return BlockCodec::kSnappy;
    default:
      return BlockCodec::kZstd;
  }
}

void StreamReader::ThrowEnded() {
  throw orc::ParseError("a stream ends before its values do");
}

Stored StreamReader::TakeStored(std::size_t size) {
  constexpr std::size_t kLeastRead = 32 << 10;
  if (const std::size_t kept = stored_.size(); size > kept) {
    if (size - kept > static_cast<std::size_t>(unread_)) {
      ThrowEnded();
    }
    // With the next block's header, so that each block takes one read, and up to the end of what a
    // checksum covers, so that the bytes are checked where they land.
    const std::size_t wanted = std::max(size - kept + kBlockHeaderSize, kLeastRead);
    const std::size_t more = std::min<std::size_t>(
        unread_, (wanted + kChecksumBlock - 1) / kChecksumBlock * kChecksumBlock);
    Memory old;
    if (kept + more > input_size_) {
      input_size_ = kept + more + more / 8;
      old = std::exchange(input_, std::make_unique_for_overwrite<std::uint8_t[]>(input_size_));
    }
    std::ranges::copy(stored_, input_.get());
    file_.ReadAt(offset_, {reinterpret_cast<char*>(input_.get()) + kept, more});
    offset_ += static_cast<std::int64_t>(more);
    unread_ -= static_cast<std::int64_t>(more);
    stored_ = {input_.get(), kept + more};
  }
  return std::exchange(stored_, stored_.subspan(size)).first(size);
}

std::size_t StreamReader::NextBlock(std::span<char> out) {
  if (compression_.codec == orc::CompressionKind_NONE) {
    const std::int64_t size = std::min(std::ssize(out), unread_);
    file_.ReadAt(offset_, out.first(size));
    offset_ += size;
    unread_ -= size;
    return size;
  }
  const Stored bytes = TakeStored(kBlockHeaderSize);
  const std::size_t header = bytes[0] | bytes[1] << 8 | bytes[2] << 16;
  const Stored stored = TakeStored(header >> 1);
  const std::string_view block(reinterpret_cast<const char*>(stored.data()), stored.size());
  const bool is_plain = (header & 1) != 0;
  if (is_plain && block.size() <= out.size()) {
    std::ranges::copy(block, out.begin());
    return block.size();
  }
  if (const auto size =
          is_plain ? std::nullopt : DecompressBlock(BlockCodecOf(compression_.codec), block, out)) {
    return *size;
  }
  throw orc::ParseError("a block cannot be decompressed");
}

void StreamReader::Refill() {
  if (is_padded_) {
    return;
  }
  const std::size_t block_size =
      compression_.codec == orc::CompressionKind_NONE ? kPlainReadSize : compression_.block_size;
  if (!plain_) {
    plain_ = std::make_unique_for_overwrite<std::uint8_t[]>(kWindow + block_size + kWindow);
  }
  std::uint8_t* end = std::copy(next_, end_, plain_.get());
  next_ = end_ = plain_.get();  // In case a block is damaged.
  while (end < plain_.get() + kWindow && HasMore()) {
    end += NextBlock({reinterpret_cast<char*>(end), block_size});
  }
  end_ = end;
  if (!HasMore()) {
    std::memset(end, 0, kWindow);
    is_padded_ = true;
  }
}

void StreamReader::Read(std::span<char> out) {
  while (!out.empty()) {
    if (next_ == end_) {
      Refill();
    }
    const std::size_t size = std::min<std::size_t>(out.size(), end_ - next_);
    if (size == 0) {
      ThrowEnded();
    }
    std::memcpy(out.data(), next_, size);
    next_ += size;
    out = out.subspan(size);
  }
}

void StreamReader::Skip(std::size_t size) {
  while (size > static_cast<std::size_t>(end_ - next_)) {
    size -= end_ - std::exchange(next_, end_);
    Refill();
    if (next_ == end_) {
      ThrowEnded();
    }
  }
  next_ += size;
}

std::string StreamReader::ReadToEnd() {
  std::string bytes;
  for (Peek(); next_ != end_; Refill()) {
    bytes.append(reinterpret_cast<const char*>(next_), end_ - next_);
    next_ = end_;
  }
  return bytes;
}

}  // namespace skep::orc_format
