// Compresses single blocks of bytes, for the formats that frame such blocks themselves.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace skep {

enum class BlockCodec { kDeflate, kZlib, kGzip, kLz4, kLzo, kSnappy, kZstd };

// LZ4, LZO and Snappy shrink nothing more than this, which bounds what a damaged size can allocate.
inline constexpr std::size_t kBestBlockRatio = 256;

// Not for kLzo. The result lies in `scratch`, which is worth keeping from one block to the next.
std::string_view CompressBlock(BlockCodec codec, std::string_view block, std::string& scratch);

// Not for kZlib or kGzip. Returns how many bytes it wrote, or nullopt if the block is damaged or
// `out` is too small.
std::optional<std::size_t> DecompressBlock(BlockCodec codec, std::string_view block,
                                           std::span<char> out);

}  // namespace skep
