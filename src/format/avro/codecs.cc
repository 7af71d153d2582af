#include "format/avro/codecs.h"

#include <bzlib.h>
#include <lzma.h>

#include <algorithm>
#include <array>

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

std::string BigEndianChecksum(std::string_view plain) {
  std::string word;
  AppendWord(word, __builtin_bswap32(Crc32(plain)));
  return word;
}

std::string_view DecodeSnappyBlock(std::string_view block, std::string& scratch) {
  const std::string_view body = block.substr(0, block.size() - std::min(kWordSize, block.size()));
  const std::string_view plain = DecompressStream(StreamCodec::kSnappy, body, scratch);
  if (!block.ends_with(BigEndianChecksum(plain))) {
    Decoder::Fail("a block does not match its checksum");
  }
  return plain;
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
  switch (codec) {
    case Codec::kNull:
      break;
    case Codec::kDeflate:
      return DecompressStream(StreamCodec::kDeflate, block, scratch);
    case Codec::kSnappy:
      return DecodeSnappyBlock(block, scratch);
    case Codec::kZstandard:
      return DecompressStream(StreamCodec::kZstd, block, scratch);
    case Codec::kBzip2:
      return DecompressStream(StreamCodec::kBzip2, block, scratch);
    case Codec::kXz:
      return DecompressStream(StreamCodec::kXz, block, scratch);
  }
  return block;
}

}  // namespace skep::avro
