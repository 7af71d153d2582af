// Reads batches through a scan's conditions. A column is decoded only for the rows that passed the
// conditions before it, and the conditions that drop most go first.
#pragma once

#include <memory>
#include <vector>

#include <duckdb/common/types/data_chunk.hpp>

#include "engine/row_tests.h"
#include "format/format.h"

namespace skep {

// One thread's.
class ScanFilters {
 public:
  ScanFilters(duckdb::ClientContext& client, const ScanConditions& conditions);

  // Resets the chunk, and leaves in it those rows of the reader's next batch that pass, which may
  // be none. Only the `wanted` columns are valid. Returns the batch's size, or 0 at the end.
  std::size_t Read(FileReader& reader, duckdb::DataChunk& chunk,
                   const std::vector<std::size_t>& wanted);

 private:
  void Reorder();

  std::vector<std::unique_ptr<RowTest>> tests_;
  std::size_t batches_ = 0;
  std::vector<std::uint32_t> chosen_;  // Of the batch. Empty while all are.
  std::vector<std::size_t> filled_;
  std::vector<bool> is_filled_;
};

}  // namespace skep
