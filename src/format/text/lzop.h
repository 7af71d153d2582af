// The files of the lzop program and of Hadoop's LzopCodec. Each block is compressed alone, so
// reading can start at any.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "format/text/byte_stream.h"

namespace skep::text {

inline constexpr std::string_view kLzopMagic{"\x89LZO\0\r\n\x1A\n", 9};

struct LzopBlock {
  std::int64_t offset = 0;
  std::int64_t plain_offset = 0;
  std::optional<std::uint32_t> flags;  // Of its header. Nullopt if a header comes first.
};

// In order, starting with LzopBlock{}. Reads a few bytes of each.
std::vector<LzopBlock> ListLzopBlocks(InputFile& file);

// `file` must outlive the result.
std::unique_ptr<ByteStream> OpenLzop(InputFile& file, const LzopBlock& from = {});

// hadoop-lzo keeps the offsets of a file's blocks beside it, in a file that is not hidden.
inline bool IsLzopIndex(std::string_view path) {
  return path.ends_with(".lzo.index") || path.ends_with(".lzo.index.tmp");
}

}  // namespace skep::text
