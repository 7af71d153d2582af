#include "format/orc/block_compressor.h"

#include "format/orc/stream_reader.h"

namespace skep::orc_format {
namespace {

// No codec shrinks less than this by enough to pay for starting it.
constexpr std::size_t kSmallestCompressed = 64;

}  // namespace

std::vector<std::size_t> BlockCompressor::Append(std::string& out, std::string_view bytes) {
  if (choices_.codec == orc::CompressionKind_NONE) {
    out += bytes;
    return {};
  }
  const bool is_for_speed =
      choices_.codec == orc::CompressionKind_SNAPPY || choices_.codec == orc::CompressionKind_LZ4;
  const std::size_t start = out.size();
  std::vector<std::size_t> blocks = {0};
  while (!bytes.empty()) {
    const std::string_view block = bytes.substr(0, choices_.block_size);
    bytes.remove_prefix(block.size());
    const std::string_view compressed =
        block.size() < kSmallestCompressed
            ? block
            : CompressBlock(BlockCodecOf(choices_.codec), block, scratch_);
    // A slight gain is not worth the time that every reader would spend on it.
    const bool as_it_is =
        compressed.size() >= block.size() - block.size() / (is_for_speed ? 4 : 16);
    const std::string_view stored = as_it_is ? block : compressed;
    const std::size_t header = stored.size() << 1 | (as_it_is ? 1 : 0);
    for (const int shift : {0, 8, 16}) {
      out += static_cast<char>(header >> shift);
    }
    out += stored;
    blocks.push_back(out.size() - start);
  }
  return blocks;
}

}  // namespace skep::orc_format
