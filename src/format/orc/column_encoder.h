// Turns the values of one column, and of those within it, into one stripe's streams.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <orc/Type.hh>

#include "format/orc/bloom_filter.h"
#include "format/orc/clock.h"
#include "format/orc/options.h"
#include "format/orc/runs.h"
#include "skep/column.h"

namespace skep::orc_format {

// Some rows of a column, in order.
struct RowSet {
  std::size_t count = 0;
  std::size_t first = 0;                // They follow one another from here,
  const std::uint32_t* rows = nullptr;  // unless they are listed.

  std::size_t operator[](std::size_t index) const {
    return rows != nullptr ? rows[index] : first + index;
  }
};

struct EncodedColumn {
  orc::ColumnEncodingKind encoding = orc::ColumnEncodingKind_DIRECT;
  std::optional<std::size_t> dictionary_size;
  // In the order that the row index gives their positions.
  std::vector<std::pair<orc::StreamKind, PlainStream>> streams;
  proto::RowIndex row_index;  // Without the positions, which depend on how the streams compress.
  proto::BloomIndex bloom_index;
};

// All that it refers to must outlive the encoder.
struct ColumnSetup {
  const orc::Type& type;
  const WriteChoices& choices;
  WriterClock& clock;
};

class ColumnEncoder {
 public:
  explicit ColumnEncoder(const ColumnSetup& setup);
  virtual ~ColumnEncoder() = default;

  // Returns the size of the values before encoding.
  std::size_t Add(const ColumnView& column, const RowSet& rows);
  void EndRowGroup();
  std::size_t HeldBytes() const;
  // Appends this column and then those within it. The last row group must have been ended.
  void Finish(std::vector<EncodedColumn>& columns);

 protected:
  // There is at least one row, and none is NULL.
  virtual std::size_t AddValues(const ColumnView& column, const RowSet& rows) = 0;
  // Adds what is particular to this kind of column to the group's statistics.
  virtual void EndValues(proto::ColumnStatistics& /*statistics*/) {}
  virtual std::size_t ValueBytes() const { return 0; }
  virtual void FinishValues(EncodedColumn& /*column*/) {}

  // Whether the current row group had any values before those that are being added.
  bool has_values() const { return values_ > 0; }

  std::vector<std::unique_ptr<ColumnEncoder>> members_;
  std::optional<BloomFilter> bloom_;

 private:
  BitRuns present_;
  std::vector<std::uint32_t> present_rows_;
  std::size_t values_ = 0;
  bool group_has_null_ = false;
  bool stripe_has_null_ = false;
  EncodedColumn encoded_;
};

std::unique_ptr<ColumnEncoder> MakeColumnEncoder(const ColumnSetup& setup);
// Parts of MakeColumnEncoder: for text and binary, and for the other primitive types.
std::unique_ptr<ColumnEncoder> MakeStringEncoder(const ColumnSetup& setup);
std::unique_ptr<ColumnEncoder> MakeNumberEncoder(const ColumnSetup& setup);

}  // namespace skep::orc_format
