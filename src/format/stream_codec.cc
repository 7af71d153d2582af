#include "format/stream_codec.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>
#include <span>

#include "format/block_codec.h"
#include "format/writable_reader.h"

namespace skep {
namespace {

// Twice what the highest level of xz needs.
constexpr std::uint64_t kMostXzMemory = 128 << 20;

[[noreturn]] void FailToDecompress() {
  throw Damage("a block cannot be decompressed");
}

template <class Context, class Free>
std::unique_ptr<Context, Free> Owned(Context* context, Free free) {
  return {context != nullptr ? context : throw std::bad_alloc(), free};
}

// Most codecs do not say how large a block will be, so the room grows as it is used up.
void Enlarge(std::string& scratch) {
  constexpr std::int64_t kLeast = 128 << 10;
  if (std::ssize(scratch) >= kLargestBlock) {
    throw Damage("a block is larger than 1 GB");
  }
  scratch.resize(std::clamp(2 * std::ssize(scratch), kLeast, kLargestBlock));
}

void MakeRoom(std::string& scratch, std::size_t size) {
  while (scratch.size() < size) {
    Enlarge(scratch);
  }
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

// libdeflate cannot resume, but is quick enough to make up for starting again. Only gzip can have
// several members. Python's Avro writers leave part of a checksum after their one.
std::size_t Inflate(StreamCodec codec, std::string_view block, std::string& scratch) {
  thread_local const auto context =
      Owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const auto inflate = codec == StreamCodec::kDeflate ? libdeflate_deflate_decompress_ex
                       : codec == StreamCodec::kZlib  ? libdeflate_zlib_decompress_ex
                                                      : libdeflate_gzip_decompress_ex;
  for (std::size_t size = 0;;) {
    std::size_t taken = 0;
    std::size_t given = 0;
    const libdeflate_result result =
        inflate(context.get(), block.data(), block.size(), scratch.data() + size,
                scratch.size() - size, &taken, &given);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
      Enlarge(scratch);
      continue;
    }
    if (result != LIBDEFLATE_SUCCESS) {
      FailToDecompress();
    }
    size += given;
    block.remove_prefix(taken);
    if (block.empty() || codec != StreamCodec::kGzip) {
      return size;
    }
  }
}

std::size_t DecodeRawSnappy(std::string_view block, std::string& scratch) {
  std::size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) ||
      size > kBestBlockRatio * block.size()) {
    FailToDecompress();
  }
  MakeRoom(scratch, size);
  if (!DecompressBlock(BlockCodec::kSnappy, block, scratch)) {
    FailToDecompress();
  }
  return size;
}

std::size_t DecodeHadoopFrames(BlockCodec codec, std::string_view block, std::string& scratch) {
  std::size_t size = 0;
  for (WritableReader in(block); !in.empty();) {
    for (const std::size_t end = size + in.Unsigned(4); size < end;) {
      const std::string_view chunk = in.Take(in.Int());
      const std::size_t room = std::min(end - size, chunk.size() * kBestBlockRatio);
      MakeRoom(scratch, size + room);
      const auto given = DecompressBlock(codec, chunk, std::span(scratch).subspan(size, room));
      if (!given) {
        FailToDecompress();
      }
      size += *given;
    }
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

std::size_t DecodeStream(StreamCodec codec, std::string_view block, std::string& scratch) {
  switch (codec) {
    case StreamCodec::kSnappy:
      return DecodeRawSnappy(block, scratch);
    case StreamCodec::kZstd:
      return DecodeZstandard(block, scratch);
    case StreamCodec::kBzip2:
      return DecodeBzip2(block, scratch);
    case StreamCodec::kXz:
      return DecodeXz(block, scratch);
    case StreamCodec::kHadoopSnappy:
      return DecodeHadoopFrames(BlockCodec::kSnappy, block, scratch);
    case StreamCodec::kHadoopLz4:
      return DecodeHadoopFrames(BlockCodec::kLz4, block, scratch);
    case StreamCodec::kHadoopLzo:
      return DecodeHadoopFrames(BlockCodec::kLzo, block, scratch);
    default:
      return Inflate(codec, block, scratch);
  }
}

}  // namespace

std::string_view DecompressStream(StreamCodec codec, std::string_view block, std::string& scratch) {
  const std::size_t size = DecodeStream(codec, block, scratch);
  return {scratch.data(), size};
}

}  // namespace skep
