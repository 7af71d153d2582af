// The pages that Skep decodes for DuckDB's readers are turned into plain ones, or refused.
#include "format/parquet/plain_pages.h"
#include "fs/memory_file.h"
#include "fuzz/properties.h"

namespace skep::fuzz {

void CheckParquetPages(std::string_view input) {
  namespace thrift = parquet::thrift;
  using Codec = thrift::CompressionCodec;
  MemoryFile file("/file", "PAR1" + WithBytes(input));
  thrift::SchemaElement element;
  element.type = thrift::Type::FIXED_LEN_BYTE_ARRAY;
  element.type_length = 2;
  parquet::Shape leaf;
  leaf.element = &element;
  for (const auto codec : {Codec::UNCOMPRESSED, Codec::LZ4, Codec::LZO, Codec::LZ4_RAW}) {
    for (const int levels : {0, 1}) {
      leaf.definition_level = levels;
      thrift::ColumnChunk chunk;
      chunk.meta_data.codec = codec;
      chunk.meta_data.data_page_offset = 4;
      parquet::PlainPages pages(file);
      pages.Add(chunk, leaf);
      std::string plain(16, '\0');
      Accepts([&] {
        for (std::int64_t at = 0; at < 1 << 16; at += std::ssize(plain)) {
          pages.ReadAt(chunk.meta_data.data_page_offset + at, plain);
        }
      });
    }
  }
}

}  // namespace skep::fuzz
