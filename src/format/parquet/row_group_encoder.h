// Encodes rows into whole row groups, in memory, so that those of any number of threads can be laid
// end to end. The pages are of version 1, with the encodings that every Hive reads.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "format/parquet/file_layout.h"
#include "format/parquet/value_encoders.h"

namespace skep::parquet {

struct EncodedPage {
  std::string bytes;  // The header, then the body.
  std::size_t header_size = 0;
  std::int64_t first_row = 0;  // In the row group.
};

struct EncodedChunk {
  std::vector<EncodedPage> pages;
  bool has_dictionary = false;      // If so, it is the first page.
  thrift::ColumnMetaData metadata;  // Without the offsets.
  std::string column_index;         // Empty unless every page with values has bounds.
};

struct EncodedRowGroup {
  std::int64_t rows = 0;
  std::vector<EncodedChunk> chunks;
  OldTimes old_times;
};

// Used by one thread at a time.
class RowGroupEncoder {
 public:
  explicit RowGroupEncoder(const FileLayout& layout);
  ~RowGroupEncoder();

  // Returns the size of the values before encoding.
  std::int64_t Add(const Batch& batch);

  bool empty() const { return rows_ == 0; }
  bool full() const;
  std::int64_t size() const { return size_; }  // In the file, roughly.
  // Leaves it empty.
  EncodedRowGroup Finish();

 private:
  class ChunkEncoder;

  const FileLayout& layout_;
  std::vector<std::unique_ptr<ChunkEncoder>> chunks_;
  OldTimes old_times_;
  std::int64_t rows_ = 0;
  std::int64_t size_ = 0;
  std::int64_t held_ = 0;
  std::string body_;  // These two are scratch space for a page.
  std::string compressed_;
};

}  // namespace skep::parquet
