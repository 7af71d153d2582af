#include "format/block_codec.h"

#include <libdeflate.h>
#include <snappy.h>
#include <zstd.h>

#include <cstdint>
#include <memory>
#include <new>
#include <stdexcept>

#include <lz4.h>

#include "format/snappy_decoder.h"
#include "skep/error.h"

namespace orc {
// The library exports this, but installs no header for it. LZO's own library is under the GPL.
// NOLINTNEXTLINE(readability-identifier-naming)
std::uint64_t lzoDecompress(const char* input, const char* input_end, char* output,
                            char* output_end);
}  // namespace orc

namespace skep {
namespace {

// The levels that Apache's ORC writers use when they are asked for speed.
constexpr int kDeflateLevel = 2;
constexpr int kZstdLevel = 1;
constexpr int kGzipLevel = 6;  // Hadoop's.

// A library's working memory, which each thread makes on first use and then keeps.
template <auto kCreate, auto kFree, auto... kArguments>
auto* ThreadContext() {
  using Context = std::remove_pointer_t<decltype(kCreate(kArguments...))>;
  thread_local std::unique_ptr<Context, decltype(kFree)> context(nullptr, kFree);
  if (!context) {
    context.reset(kCreate(kArguments...));
  }
  return context ? context.get() : throw std::bad_alloc();
}

std::optional<std::size_t> DecodeLzo(std::string_view block, std::span<char> out) {
  try {
    return orc::lzoDecompress(block.data(), block.data() + block.size(), out.data(),
                              out.data() + out.size());
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string_view CompressBlock(BlockCodec codec, std::string_view block, std::string& scratch) {
  // More than any of the codecs can need.
  if (const std::size_t room = block.size() + block.size() / 5 + 256; scratch.size() < room) {
    scratch.resize(room);
  }
  std::size_t size = 0;
  if (codec == BlockCodec::kSnappy) {
    snappy::RawCompress(block.data(), block.size(), scratch.data(), &size);
  } else if (codec == BlockCodec::kLz4) {
    size = LZ4_compress_default(block.data(), scratch.data(), static_cast<int>(block.size()),
                                static_cast<int>(scratch.size()));
  } else if (codec == BlockCodec::kDeflate) {
    size = libdeflate_deflate_compress(
        ThreadContext<libdeflate_alloc_compressor, libdeflate_free_compressor, kDeflateLevel>(),
        block.data(), block.size(), scratch.data(), scratch.size());
  } else if (codec == BlockCodec::kGzip || codec == BlockCodec::kZlib) {
    size = (codec == BlockCodec::kGzip ? libdeflate_gzip_compress : libdeflate_zlib_compress)(
        ThreadContext<libdeflate_alloc_compressor, libdeflate_free_compressor, kGzipLevel>(),
        block.data(), block.size(), scratch.data(), scratch.size());
  } else {
    size = ZSTD_compressCCtx(ThreadContext<ZSTD_createCCtx, ZSTD_freeCCtx>(), scratch.data(),
                             scratch.size(), block.data(), block.size(), kZstdLevel);
    Check(ZSTD_isError(size) == 0, "zstd compresses a block");
  }
  Check(size > 0, "a compressed block fits its buffer");
  return {scratch.data(), size};
}

std::optional<std::size_t> DecompressBlock(BlockCodec codec, std::string_view block,
                                           std::span<char> out) {
  if (codec == BlockCodec::kLzo) {
    return DecodeLzo(block, out);
  }
  std::size_t size = 0;
  bool sound = false;
  if (codec == BlockCodec::kSnappy) {
    const std::optional<std::size_t> decoded = DecodeSnappy(block, out);
    sound = decoded.has_value();
    size = decoded.value_or(0);
  } else if (codec == BlockCodec::kLz4) {
    const int result = LZ4_decompress_safe(block.data(), out.data(), static_cast<int>(block.size()),
                                           static_cast<int>(out.size()));
    sound = result >= 0;
    size = result;
  } else if (codec == BlockCodec::kDeflate) {
    sound = libdeflate_deflate_decompress(
                ThreadContext<libdeflate_alloc_decompressor, libdeflate_free_decompressor>(),
                block.data(), block.size(), out.data(), out.size(), &size) == LIBDEFLATE_SUCCESS;
  } else {
    size = ZSTD_decompressDCtx(ThreadContext<ZSTD_createDCtx, ZSTD_freeDCtx>(), out.data(),
                               out.size(), block.data(), block.size());
    sound = ZSTD_isError(size) == 0;
  }
  return sound ? std::optional(size) : std::nullopt;
}

}  // namespace skep
