#include "format/avro/codecs.h"

#include <algorithm>
#include <array>

#include "format/avro/binary.h"
#include "format/block_codec.h"
#include "format/checksum.h"

namespace skep::avro {
namespace {

// In the order of Codec.
constexpr auto kCodecNames =
    std::to_array<std::string_view>({"null", "deflate", "snappy", "zstandard"});

constexpr std::size_t kLargestPlainBlock = std::size_t{1} << 30;

BlockCodec BlockCodecOf(Codec codec) {
  return codec == Codec::kDeflate  ? BlockCodec::kDeflate
         : codec == Codec::kSnappy ? BlockCodec::kSnappy
                                   : BlockCodec::kZstd;
}

std::string BigEndianChecksum(std::string_view plain) {
  std::string word;
  AppendWord(word, __builtin_bswap32(Crc32(plain)));
  return word;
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
  if (codec == Codec::kNull) {
    return std::string(block);
  }
  std::string scratch;
  scratch.resize(CompressBlock(BlockCodecOf(codec), block, scratch).size());
  return codec == Codec::kSnappy ? scratch + BigEndianChecksum(block) : scratch;
}

std::string Decompress(Codec codec, std::string block) {
  if (codec == Codec::kNull) {
    return block;
  }
  const std::size_t checksum = codec == Codec::kSnappy ? std::min(kWordSize, block.size()) : 0;
  const std::string_view body = std::string_view(block).substr(0, block.size() - checksum);
  // A block does not say how large it will be.
  std::string plain;
  for (std::size_t room = 8 * body.size() + 1024; room < 4 * kLargestPlainBlock; room *= 4) {
    plain.resize(std::min(room, kLargestPlainBlock));
    if (const auto size = DecompressBlock(BlockCodecOf(codec), body, plain)) {
      plain.resize(*size);
      if (checksum > 0 && !block.ends_with(BigEndianChecksum(plain))) {
        Decoder::Fail("a block does not match its checksum");
      }
      return plain;
    }
  }
  Decoder::Fail("a block cannot be decompressed");
}

}  // namespace skep::avro
