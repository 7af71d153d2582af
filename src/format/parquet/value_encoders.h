// Encodes the values of one column chunk, a page at a time: through a dictionary for as long as
// that pays, and plainly from then on.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "format/parquet/file_layout.h"
#include "skep/column.h"

namespace skep::parquet {

// Times that other readers need to be told about.
struct OldTimes {
  bool before_1900 = false;
  bool in_calendar_gap = false;  // A timestamp from 1582-10-05 to 14, which INT96 cannot hold.
};

// As statistics hold them.
struct StoredBounds {
  std::string min;
  std::string max;
};

struct PageValues {
  bool uses_dictionary = false;
  std::optional<StoredBounds> bounds;  // Absent for no values, or for those that have no order.
};

struct ChunkLimits {
  std::size_t page_bytes;
  std::size_t dictionary_bytes;   // As stored.
  std::size_t dictionary_memory;  // While it is being made.
};

class ValueEncoder {
 public:
  virtual ~ValueEncoder() = default;

  // None of the rows is NULL. Returns the size of their values before encoding.
  virtual std::size_t Add(const ColumnView& column, std::span<const std::uint32_t> rows) = 0;
  virtual bool IsPageFull() const = 0;
  // Appends the values that were added since the last page.
  virtual PageValues EndPage(std::string& out) = 0;

  // These two are for after the last page. The first returns how many entries it appended.
  virtual std::size_t AppendDictionary(std::string& /*out*/) const { return 0; }
  virtual std::optional<StoredBounds> ChunkBounds() const = 0;

  // Roughly what it would add to the file, and what it takes in memory.
  virtual std::size_t PendingBytes() const = 0;
  virtual std::size_t HeldBytes() const = 0;
};

// `old_times` must outlive the result.
std::unique_ptr<ValueEncoder> MakeValueEncoder(const LeafLayout& leaf, const ChunkLimits& limits,
                                               OldTimes& old_times);

}  // namespace skep::parquet
