#include "format/orc/stream_reader.h"

#include <libdeflate.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include <lz4.h>
#include <orc/Exceptions.hh>

namespace skep::orc_format {
namespace {

using Stored = std::span<const std::uint8_t>;
using Room = std::span<std::uint8_t>;

constexpr std::size_t kBlockHeaderSize = 3;
constexpr std::size_t kPlainReadSize = 128 << 10;

// Each of these returns how many bytes it made, or nullopt if the block is damaged.

std::optional<std::size_t> InflateBlock(Stored block, Room out) {
  thread_local const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)>
      kInflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!kInflater) {
    throw std::bad_alloc();
  }
  std::size_t size = 0;
  const libdeflate_result result = libdeflate_deflate_decompress(
      kInflater.get(), block.data(), block.size(), out.data(), out.size(), &size);
  return result == LIBDEFLATE_SUCCESS ? std::optional(size) : std::nullopt;
}

std::optional<std::size_t> ExpandZstdBlock(Stored block, Room out) {
  thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> kContext(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!kContext) {
    throw std::bad_alloc();
  }
  const std::size_t size =
      ZSTD_decompressDCtx(kContext.get(), out.data(), out.size(), block.data(), block.size());
  return ZSTD_isError(size) == 0 ? std::optional(size) : std::nullopt;
}

std::optional<std::size_t> ExpandBlock(orc::CompressionKind codec, Stored block, Room out) {
  const auto* from = reinterpret_cast<const char*>(block.data());
  auto* to = reinterpret_cast<char*>(out.data());
  if (codec == orc::CompressionKind_LZ4) {
    const int size =
        LZ4_decompress_safe(from, to, static_cast<int>(block.size()), static_cast<int>(out.size()));
    return size >= 0 ? std::optional<std::size_t>(size) : std::nullopt;
  }
  if (codec == orc::CompressionKind_SNAPPY) {
    std::size_t size = 0;
    const bool sound = snappy::GetUncompressedLength(from, block.size(), &size) &&
                       size <= out.size() && snappy::RawUncompress(from, block.size(), to);
    return sound ? std::optional(size) : std::nullopt;
  }
  return codec == orc::CompressionKind_ZLIB ? InflateBlock(block, out)
                                            : ExpandZstdBlock(block, out);
}

}  // namespace

bool Compression::IsKnown() const {
  constexpr std::size_t kLargestBlock = 1 << 23;  // What a block's header can count.
  const bool has_blocks = codec == orc::CompressionKind_ZLIB || codec == orc::CompressionKind_LZ4 ||
                          codec == orc::CompressionKind_SNAPPY ||
                          codec == orc::CompressionKind_ZSTD;
  return codec == orc::CompressionKind_NONE || (has_blocks && block_size <= kLargestBlock);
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

std::size_t StreamReader::NextBlock(Room out) {
  if (compression_.codec == orc::CompressionKind_NONE) {
    const std::int64_t size = std::min(std::ssize(out), unread_);
    file_.ReadAt(offset_, {reinterpret_cast<char*>(out.data()), static_cast<std::size_t>(size)});
    offset_ += size;
    unread_ -= size;
    return size;
  }
  const Stored bytes = TakeStored(kBlockHeaderSize);
  const std::size_t header = bytes[0] | bytes[1] << 8 | bytes[2] << 16;
  const Stored block = TakeStored(header >> 1);
  const bool is_plain = (header & 1) != 0;
  if (is_plain && block.size() <= out.size()) {
    std::ranges::copy(block, out.begin());
    return block.size();
  }
  if (const auto size = is_plain ? std::nullopt : ExpandBlock(compression_.codec, block, out)) {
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
    end += NextBlock({end, block_size});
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

std::string StreamReader::ReadToEnd() {
  std::string bytes;
  for (Peek(); next_ != end_; Refill()) {
    bytes.append(reinterpret_cast<const char*>(next_), end_ - next_);
    next_ = end_;
  }
  return bytes;
}

}  // namespace skep::orc_format
