// Column chunks that DuckDB's readers cannot decode, turned page by page into ones that they can:
// those in Hadoop's LZ4 or LZO, and BYTE_STREAM_SPLIT of anything but FLOAT and DOUBLE.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "format/parquet/footer.h"
#include "format/parquet/shape.h"

namespace skep::parquet {

bool NeedsPlainPages(const thrift::ColumnChunk& chunk);

// A file that also has such chunks, uncompressed and beyond its end. Each must be read in order.
// Used by one thread.
class PlainPages final : public InputFile {
 public:
  // `file` must outlive it.
  explicit PlainPages(InputFile& file) : file_(file) {}

  const std::string& path() const override { return file_.path(); }
  // DuckDB asks once, before it is known which chunks are needed.
  std::int64_t size() const override { return std::numeric_limits<std::int64_t>::max(); }
  void ReadAt(std::int64_t offset, std::span<char> buffer) override;

  void Clear() { chunks_.clear(); }
  // Points the chunk's metadata at its plain form. `leaf` must outlive that.
  void Add(thrift::ColumnChunk& chunk, const Shape& leaf);

 private:
  struct Chunk {
    const Shape* leaf;
    thrift::CompressionCodec::type codec;
    std::int64_t next;            // Of the stored pages.
    std::int64_t page_start = 0;  // Within the plain form.
    std::string page;
  };

  void ReadPage(Chunk& chunk);

  InputFile& file_;
  std::vector<Chunk> chunks_;
  std::string stored_;
  std::string scratch_;
};

}  // namespace skep::parquet
