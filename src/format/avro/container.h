// An Avro file: a header with the schema, then blocks of rows, each followed by the file's marker.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "format/avro/binary.h"
#include "format/avro/codecs.h"
#include "format/avro/schema.h"
#include "fs/file_system.h"
#include "fs/read_steps.h"
#include "settings/settings.h"

namespace skep::avro {

inline constexpr std::string_view kSchemaKey = "avro.schema";
inline constexpr std::int64_t kMarkerSize = 16;
// This much is read in the hope that it has the whole header.
inline constexpr std::int64_t kUsualHeaderSize = 16 << 10;

[[noreturn]] void ThrowCorrupt(const std::string& path, std::string_view reason);

// Runs `read`, and turns Damage into an error that names the file.
template <class Read>
decltype(auto) BlameFile(const std::string& path, Read&& read) {
  try {
    return read();
  } catch (const Damage& damage) {
    ThrowCorrupt(path, damage.what());
  }
}

struct Header {
  Properties metadata;
  SchemaPtr schema;
  Codec codec = Codec::kNull;
  std::string marker;
  std::int64_t size = 0;  // With the marker.
};

Header ReadHeader(InputFile& file);

struct Block {
  std::int64_t rows = 0;
  std::string bytes;  // As stored. See Decompress.
};

// Reads the blocks that start in a range. The file and its header must outlive it.
class BlockReader {
 public:
  BlockReader(InputFile& file, const Header& header, ByteRange range);

  std::optional<Block> Next();
  // How many of the file's rows lie before the next block. Makes a read for each earlier block.
  std::int64_t RowsBefore();

 private:
  struct Extent {
    std::int64_t rows;
    ByteRange bytes;
  };

  Extent ExtentAt(std::int64_t offset);
  std::int64_t FirstBlockFrom(std::int64_t offset);

  InputFile& file_;
  const Header& header_;
  const std::int64_t end_;
  std::int64_t next_;
};

// Gives the bytes of a new file, piece by piece. Safe to share between threads.
class FileEncoder {
 public:
  explicit FileEncoder(Codec codec);

  // `metadata` has the schema, and need not have the codec.
  std::string EncodeHeader(Properties metadata) const;
  std::string EncodeBlock(std::int64_t rows, std::string_view plain) const;

 private:
  const Codec codec_;
  const std::string marker_;
};

}  // namespace skep::avro
