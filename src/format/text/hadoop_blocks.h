// Hadoop's framing for Snappy, LZ4 and LZO. A block is its plain size, then chunks until that many
// bytes have been given; a chunk is its own size, then raw compressed data. Sizes take four bytes,
// with the big end first.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "format/block_codec.h"
#include "format/text/decompressor.h"

namespace skep::text {

std::string CompressHadoopBlocks(BlockCodec codec, std::string_view text);
std::unique_ptr<Decompressor> MakeHadoopDecompressor(BlockCodec codec, InputFile& file);

}  // namespace skep::text
