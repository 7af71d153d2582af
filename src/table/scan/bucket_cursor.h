// Reads one file of a bucket for a join, and checks what the join relies on as it goes.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "format/vectors.h"
#include "layout/bucket_pairing.h"
#include "table/file_split.h"
#include "table/scan/table_scan.h"

namespace skep {

// One of a join's two tables.
struct JoinSide {
  const Table& table;
  std::shared_ptr<TableScan> scan;
  std::vector<Type> types;        // Of the scan's columns.
  std::vector<std::size_t> keys;  // Indexes into those.
  std::atomic<std::int64_t>& rows_read;

  void Initialize(duckdb::DataChunk& chunk) const;
  std::vector<ColumnView> ViewKeys(duckdb::DataChunk& chunk) const;
};

// Throws kCorruptFile on meeting a row that is in the wrong bucket, or out of the pairing's order.
class BucketCursor {
 public:
  // Some rows of the current chunk.
  struct Rows {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  BucketCursor(const JoinSide& side, const BucketPairing& pairing, const FileSplit& file)
      : side_(side), pairing_(pairing), file_(file) {}

  // Moves on to the next chunk if this one has been taken. False at the end of the file.
  bool Fill();
  // After Fill: the chunk's next rows, up to those whose sort key is `bound`. There may be none.
  Rows Take(const std::optional<Value>& bound);

  duckdb::DataChunk& chunk() { return chunk_; }
  const std::vector<ColumnView>& keys() const { return keys_; }
  const std::vector<std::int32_t>& hashes() const { return hashes_; }  // Of the keys.
  // The sort key of the chunk's last row.
  const Value& last() const { return *last_; }

 private:
  void HashKeys();
  void CheckOrder();
  [[noreturn]] void Fail(std::string_view fault) const;

  const JoinSide& side_;
  const BucketPairing& pairing_;
  const FileSplit& file_;
  std::unique_ptr<FileReader> reader_;
  bool ended_ = false;
  duckdb::DataChunk chunk_;
  std::size_t taken_ = 0;
  std::vector<ColumnView> keys_;
  std::vector<std::int32_t> hashes_;
  std::optional<Value> last_;
};

// Whether `first` comes strictly before `second`.
inline bool Precedes(const BucketPairing::Order& order, const Value& first, const Value& second) {
  return order.ascending ? first < second : second < first;
}

}  // namespace skep
