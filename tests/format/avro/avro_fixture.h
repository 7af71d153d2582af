// Makes Avro files by hand, from the encodings that the specification gives.
#pragma once

#include <string>
#include <vector>

#include "format/assertions.h"
#include "format/avro/container.h"
#include "format/format_fixture.h"

namespace skep::avro {

inline std::string Longs(const std::vector<std::int64_t>& values) {
  std::string bytes;
  for (const std::int64_t value : values) {
    AppendLong(bytes, value);
  }
  return bytes;
}

inline std::string Sized(std::string_view text) {
  return Longs({std::ssize(text)}) + std::string(text);
}

inline std::string RecordOf(const std::string& fields) {
  return R"({"type": "record", "name": "r", "fields": [)" + fields + "]}";
}

// A record with the one field v.
inline std::string RecordWith(const std::string& type) {
  return RecordOf(R"({"name": "v", "type": )" + type + "}");
}

class AvroTest : public FormatFixture {
 protected:
  std::string PutFile(const std::string& schema, const std::vector<Block>& blocks,
                      Properties metadata = {}, Codec codec = Codec::kNull) {
    const FileEncoder encoder(codec);
    metadata.emplace(kSchemaKey, schema);
    std::string bytes = encoder.EncodeHeader(metadata);
    for (const Block& block : blocks) {
      bytes += encoder.EncodeBlock(block.rows, block.bytes);
    }
    return Put(bytes);
  }

  static FileSchema Declare(std::vector<Field> columns) {
    FileSchema schema{"default.t", std::move(columns)};
    schema.settings.Set("hive.local.time.zone", "UTC");
    return schema;
  }

  Lines ReadAs(const std::string& path, const FileSchema& schema, std::int64_t range_size = 0) {
    return Read(AvroDriver(), path, OptionsFor(schema), range_size);
  }

  // One value of an Avro type, as a Hive type.
  std::string Show(const std::string& type, const std::string& bytes, const Type& declared) {
    return ReadAs(PutFile(RecordWith(type), {{1, bytes}}), Declare({{"v", declared}})).at(0);
  }

  Header HeaderOf(const std::string& path) { return ReadHeader(*fs_->Open(path)); }
};

}  // namespace skep::avro
