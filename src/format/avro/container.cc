#include "format/avro/container.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "settings/resources.h"
#include "skep/error.h"

namespace skep::avro {
namespace {

constexpr std::string_view kMagic = "Obj\x01";
constexpr std::string_view kCodecKey = "avro.codec";
constexpr std::int64_t kLargestHeader = 64 << 20;

std::string ReadUpTo(InputFile& file, std::int64_t offset, std::int64_t most) {
  std::string bytes(std::min(most, file.size() - offset), '\0');
  file.ReadAt(offset, bytes);
  return bytes;
}

Header DecodeHeader(std::string_view start) {
  Header header;
  Decoder in(start.substr(kMagic.size()));
  in.ForEachItem([&] {
    const std::string key(in.Bytes());
    header.metadata[key] = in.Bytes();
  });
  header.marker = in.Fixed(kMarkerSize);
  header.size = std::ssize(start) - std::ssize(in.rest());
  return header;
}

// Its size is known only once it has been decoded.
Header FindHeader(InputFile& file) {
  for (std::int64_t most = kUsualHeaderSize;; most *= 8) {
    const std::string start = ReadUpTo(file, 0, most);
    if (!start.starts_with(kMagic)) {
      ThrowCorrupt(file.path(), "it is not an Avro file");
    }
    try {
      return DecodeHeader(start);
    } catch (const Damage&) {
      if (most >= std::min(file.size(), kLargestHeader)) {
        ThrowCorrupt(file.path(), "its header is damaged or cut short");
      }
    }
  }
}

}  // namespace

void ThrowCorrupt(const std::string& path, std::string_view reason) {
  throw Error(ErrorCode::kCorruptFile, fmt::format("cannot read {} as Avro: {}", path, reason));
}

Header ReadHeader(InputFile& file) {
  Header header = FindHeader(file);
  const std::string codec = FindProperty(header.metadata, kCodecKey).value_or("null");
  if (const std::optional<Codec> known = FindCodec(codec)) {
    header.codec = *known;
  } else {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("{} has the unknown Avro codec {}", file.path(), QuoteString(codec)));
  }
  try {
    header.schema = ParseSchema(FindProperty(header.metadata, kSchemaKey).value_or(""),
                                "the schema of " + file.path());
  } catch (const Error& error) {
    throw error.code() == ErrorCode::kInvalid ? Error(ErrorCode::kCorruptFile, error.what())
                                              : error;
  }
  return header;
}

BlockReader::BlockReader(InputFile& file, const Header& header, ByteRange range)
    : file_(file),
      header_(header),
      end_(range.offset + std::min(range.length, file.size() - range.offset)),
      next_(range.offset <= header.size ? header.size : FirstBlockFrom(range.offset)) {}

// A damaged marker is passed over here. The reader of the block before it reports it.
std::int64_t BlockReader::FirstBlockFrom(std::int64_t offset) {
  constexpr std::int64_t kStep = 64 << 10;
  for (offset -= kMarkerSize; offset + kMarkerSize < end_; offset += kStep) {
    const std::size_t found = ReadUpTo(file_, offset, kStep + kMarkerSize).find(header_.marker);
    if (found != std::string::npos) {
      return offset + static_cast<std::int64_t>(found) + kMarkerSize;
    }
  }
  return end_;
}

BlockReader::Extent BlockReader::ExtentAt(std::int64_t offset) {
  constexpr std::int64_t kLongestCounts = 20;
  const std::string counts = ReadUpTo(file_, offset, kLongestCounts);
  Decoder in(counts);
  const std::int64_t rows = in.Long();
  const std::int64_t size = in.Long();
  const std::int64_t start = offset + std::ssize(counts) - std::ssize(in.rest());
  if (size < 0 || size > std::min(kLargestBlock, file_.size() - start - kMarkerSize)) {
    Decoder::Fail("it is cut short, or a block's size is wrong");
  }
  if (rows < 0 || rows > kLargestBlock) {
    Decoder::Fail("a block's number of rows is wrong");
  }
  return {rows, {start, size}};
}

std::optional<Block> BlockReader::Next() {
  if (next_ >= end_) {
    return std::nullopt;
  }
  return BlameFile(file_.path(), [&] {
    const auto [rows, bytes] = ExtentAt(next_);
    Block block{rows, ReadUpTo(file_, bytes.offset, bytes.length + kMarkerSize)};
    if (!block.bytes.ends_with(header_.marker)) {
      Decoder::Fail("a block does not end with the file's marker");
    }
    block.bytes.resize(bytes.length);
    next_ = bytes.end() + kMarkerSize;
    return block;
  });
}

std::int64_t BlockReader::RowsBefore() {
  return BlameFile(file_.path(), [&] {
    std::int64_t rows = 0;
    for (std::int64_t offset = header_.size; next_ < end_ && offset != next_;) {
      const Extent extent = ExtentAt(offset);
      rows += extent.rows;
      offset = extent.bytes.end() + kMarkerSize;
      if (offset > next_) {
        Decoder::Fail("a block's size is wrong");
      }
    }
    return rows;
  });
}

FileEncoder::FileEncoder(Codec codec) : codec_(codec), marker_(RandomToken()) {}

std::string FileEncoder::EncodeHeader(Properties metadata) const {
  metadata[std::string(kCodecKey)] = NameOf(codec_);
  std::string bytes(kMagic);
  AppendLong(bytes, std::ssize(metadata));
  for (const auto& [key, value] : metadata) {
    AppendBytes(bytes, key);
    AppendBytes(bytes, value);
  }
  AppendLong(bytes, 0);
  return bytes + marker_;
}

std::string FileEncoder::EncodeBlock(std::int64_t rows, std::string_view plain) const {
  std::string bytes;
  AppendLong(bytes, rows);
  AppendBytes(bytes, Compress(codec_, plain));
  return bytes += marker_;
}

}  // namespace skep::avro
