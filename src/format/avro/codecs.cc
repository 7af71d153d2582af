#include "format/avro/codecs.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <span>

#include "format/avro/binary.h"
#include "format/block_codec.h"
#include "format/checksum.h"
#include "skep/error.h"

namespace skep::avro {
namespace {

// In the order of Codec.
constexpr auto kCodecNames =
    std::to_array<std::string_view>({"null", "deflate", "snappy", "zstandard", "bzip2", "xz"});

// Higher ones only take more memory, since a block fits the window of these.
constexpr int kBzip2Level = 1;
constexpr int kXzLevel = 1;
// Twice what the highest level of xz needs.
constexpr std::uint64_t kMostXzMemory = 128 << 20;

[[noreturn]] void FailToDecompress() {
  Decoder::Fail("a block cannot be decompressed");
}

template <class Context, class Free>
std::unique_ptr<Context, Free> Owned(Context* context, Free free) {
  return {context != nullptr ? context : throw std::bad_alloc(), free};
}

std::string BigEndianChecksum(std::string_view plain) {
  std::string word;
  AppendWord(word, __builtin_bswap32(Crc32(plain)));
  return word;
}

// Most codecs do not say how large a block will be, so the room grows as it is used up.
void Enlarge(std::string& scratch) {
  constexpr std::int64_t kLeast = 128 << 10;
  if (std::ssize(scratch) >= kLargestBlock) {
    Decoder::Fail("a block is larger than 1 GB");
  }
  scratch.resize(std::clamp(2 * std::ssize(scratch), kLeast, kLargestBlock));
}

struct Progress {
  std::size_t room_left;
  bool is_done;
};

// `step` decodes into the room that it is given, until that or the input is used up.
std::size_t DecodeInSteps(std::string& scratch, const auto& step) {
  for (std::size_t size = 0;;) {
    if (size == scratch.size()) {
      Enlarge(scratch);
    }
    const Progress progress = step(std::span(scratch).subspan(size));
    size = scratch.size() - progress.room_left;
    if (progress.is_done) {
      return size;
    }
    if (progress.room_left > 0) {
      FailToDecompress();
    }
  }
}

// libdeflate cannot resume, but is quick enough to make up for starting again.
std::size_t Inflate(std::string_view block, std::string& scratch) {
  thread_local const auto context =
      Owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  for (;; Enlarge(scratch)) {
    std::size_t size = 0;
    const libdeflate_result result = libdeflate_deflate_decompress(
        context.get(), block.data(), block.size(), scratch.data(), scratch.size(), &size);
    if (result == LIBDEFLATE_SUCCESS) {
      return size;
    }
    if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
      FailToDecompress();
    }
  }
}

std::size_t DecodeSnappyBlock(std::string_view block, std::string& scratch) {
  constexpr std::int64_t kBestRatio = 22;  // Three bytes copy at most 64.
  const std::string_view body = block.substr(0, block.size() - std::min(kWordSize, block.size()));
  // It starts with its size, which is Avro's kind of number but for the sign.
  const std::int64_t zigzag = Decoder(body).Long();
  const std::int64_t size = (zigzag << 1) ^ (zigzag >> 63);
  if (size < 0 || size > kBestRatio * std::ssize(body)) {
    FailToDecompress();
  }
  while (std::ssize(scratch) < size) {
    Enlarge(scratch);
  }
  if (!DecompressBlock(BlockCodec::kSnappy, body, scratch)) {
    FailToDecompress();
  }
  if (!block.ends_with(BigEndianChecksum(std::string_view(scratch).substr(0, size)))) {
    Decoder::Fail("a block does not match its checksum");
  }
  return size;
}

std::size_t DecodeZstandard(std::string_view block, std::string& scratch) {
  thread_local const auto context = Owned(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer in{block.data(), block.size(), 0};
  return DecodeInSteps(scratch, [&](std::span<char> room) {
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    std::size_t pending = 0;
    do {  // A call stops at the end of each frame.
      pending = ZSTD_decompressStream(context.get(), &out, &in);
      if (ZSTD_isError(pending) != 0) {
        FailToDecompress();
      }
    } while (in.pos < in.size && out.pos < out.size);
    return Progress{out.size - out.pos, pending == 0 && in.pos == in.size};
  });
}

std::size_t DecodeBzip2(std::string_view block, std::string& scratch) {
  bz_stream stream{.next_in = const_cast<char*>(block.data()),
                   .avail_in = static_cast<unsigned>(block.size())};
  const auto open =
      Owned(BZ2_bzDecompressInit(&stream, 0, 0) == BZ_OK ? &stream : nullptr, BZ2_bzDecompressEnd);
  return DecodeInSteps(scratch, [&](std::span<char> room) {
    stream.next_out = room.data();
    stream.avail_out = room.size();
    const int result = BZ2_bzDecompress(&stream);
    if (result != BZ_OK && result != BZ_STREAM_END) {
      FailToDecompress();
    }
    return Progress{stream.avail_out, result == BZ_STREAM_END};
  });
}

std::size_t DecodeXz(std::string_view block, std::string& scratch) {
  lzma_stream stream{.next_in = reinterpret_cast<const std::uint8_t*>(block.data()),
                     .avail_in = block.size()};
  const auto open = Owned(
      lzma_stream_decoder(&stream, kMostXzMemory, 0) == LZMA_OK ? &stream : nullptr, lzma_end);
  return DecodeInSteps(scratch, [&](std::span<char> room) {
    stream.next_out = reinterpret_cast<std::uint8_t*>(room.data());
    stream.avail_out = room.size();
    const lzma_ret result = lzma_code(&stream, LZMA_FINISH);
    if (result != LZMA_OK && result != LZMA_STREAM_END) {
      FailToDecompress();
    }
    return Progress{stream.avail_out, result == LZMA_STREAM_END};
  });
}

std::string EncodeBzip2(std::string_view block) {
  auto size =
      static_cast<unsigned>(block.size() + block.size() / 100 + 601);  // Its manual's bound.
  std::string out(size, '\0');
  std::string in(block);  // It takes no pointer to const, nor a null one.
  Check(
      BZ2_bzBuffToBuffCompress(out.data(), &size, in.data(), in.size(), kBzip2Level, 0, 0) == BZ_OK,
      "bzip2 compresses a block");
  out.resize(size);
  return out;
}

std::string EncodeXz(std::string_view block) {
  std::string out(lzma_stream_buffer_bound(block.size()), '\0');
  std::size_t size = 0;
  Check(lzma_easy_buffer_encode(kXzLevel, LZMA_CHECK_CRC64, nullptr,
                                reinterpret_cast<const std::uint8_t*>(block.data()), block.size(),
                                reinterpret_cast<std::uint8_t*>(out.data()), &size,
                                out.size()) == LZMA_OK,
        "xz compresses a block");
  out.resize(size);
  return out;
}

std::string EncodeWith(BlockCodec codec, std::string_view block) {
  std::string scratch;
  scratch.resize(CompressBlock(codec, block, scratch).size());
  return scratch;
}

}  // namespace

std::optional<Codec> FindCodec(std::string_view name) {
  const auto* found = std::ranges::find(kCodecNames, name);
  return found == kCodecNames.end()
             ? std::nullopt
             : std::optional(static_cast<Codec>(found - kCodecNames.begin()));
}

std::string_view NameOf(Codec codec) {
  return kCodecNames.at(static_cast<std::size_t>(codec));
}

std::string Compress(Codec codec, std::string_view block) {
  switch (codec) {
    case Codec::kNull:
      break;
    case Codec::kDeflate:
      return EncodeWith(BlockCodec::kDeflate, block);
    case Codec::kSnappy:
      return EncodeWith(BlockCodec::kSnappy, block) + BigEndianChecksum(block);
    case Codec::kZstandard:
      return EncodeWith(BlockCodec::kZstd, block);
    case Codec::kBzip2:
      return EncodeBzip2(block);
    case Codec::kXz:
      return EncodeXz(block);
  }
  return std::string(block);
}

std::string_view Decompress(Codec codec, std::string_view block, std::string& scratch) {
  std::size_t size = 0;
  switch (codec) {
    case Codec::kNull:
      return block;
    case Codec::kDeflate:
      size = Inflate(block, scratch);
      break;
    case Codec::kSnappy:
      size = DecodeSnappyBlock(block, scratch);
      break;
    case Codec::kZstandard:
      size = DecodeZstandard(block, scratch);
      break;
    case Codec::kBzip2:
      size = DecodeBzip2(block, scratch);
      break;
    case Codec::kXz:
      size = DecodeXz(block, scratch);
      break;
  }
  return {scratch.data(), size};
}

}  // namespace skep::avro
