// Rows packed into bytes, to be grouped, kept or spilled. The form is never stored.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/column_writer.h"

namespace skep {

// Works a column at a time, so that the loops over rows are free of type checks. Rows with the
// same values have the same bytes.
class RowPacker {
 public:
  // Returns the size of each row, and remembers the columns for Scatter.
  std::span<const std::uint32_t> Measure(std::span<const ColumnView> columns, std::size_t rows);
  // Writes row i at targets[i], and leaves that pointer at the row's end.
  void Scatter(std::span<char*> targets);

 private:
  std::span<const ColumnView> columns_;
  std::vector<std::uint32_t> sizes_;
  std::vector<std::vector<std::string>> nested_;  // For each nested column, its rows' bytes.
};

class RowUnpacker {
 public:
  // The types must outlive it.
  explicit RowUnpacker(std::span<const Type> types) : types_(types) {}

  // Takes up to kBatchRows rows off the front of `bytes`. The batch points into them, and is valid
  // until the next call.
  const Batch& Next(std::string_view& bytes);

 private:
  std::span<const Type> types_;
  std::vector<std::unique_ptr<ColumnBuffer>> columns_;
  std::size_t capacity_ = 0;
  std::vector<const char*> cursors_;
  Batch batch_;
};

}  // namespace skep
