// Decompresses bytes that are all in memory, when the size that they will have is not known.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace skep {

// In bytes, compressed or not.
inline constexpr std::int64_t kLargestBlock = std::int64_t{1} << 30;

enum class StreamCodec {
  kDeflate,
  kZlib,
  kGzip,
  kSnappy,
  kZstd,
  kBzip2,
  kXz,
  // In Hadoop's framing, which format/text/hadoop_blocks.h describes.
  kHadoopSnappy,
  kHadoopLz4,
  kHadoopLzo,
};

// Throws Damage. The result is the start of `scratch`, which is worth keeping for the next block.
std::string_view DecompressStream(StreamCodec codec, std::string_view block, std::string& scratch);

}  // namespace skep
