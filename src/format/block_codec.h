// Compresses single blocks of bytes, for the formats that frame such blocks themselves.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace skep {

enum class BlockCodec { kDeflate, kGzip, kLz4, kSnappy, kZstd };

// The result lies in `scratch`, which is worth keeping from one block to the next.
std::string_view CompressBlock(BlockCodec codec, std::string_view block, std::string& scratch);

// Not for kGzip. Returns how many bytes it wrote, or nullopt if the block is damaged or `out` is
// too small.
std::optional<std::size_t> DecompressBlock(BlockCodec codec, std::string_view block,
                                           std::span<char> out);

}  // namespace skep
