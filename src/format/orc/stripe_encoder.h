// Encodes rows into whole stripes, in memory. A stripe refers to nothing outside itself, so stripes
// from any number of threads can be laid end to end.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "format/orc/column_encoder.h"

namespace skep::orc_format {

// What the stripes of one file have in common.
struct FileLayout {
  // Throws unless such a file can be written. An event file holds the schema's columns in `row`.
  FileLayout(const FileSchema& schema, bool events);

  std::string table;
  std::shared_ptr<const FieldIds> ids;
  std::unique_ptr<orc::Type> root;
  WriteChoices choices;
  WriterClock clock;
};

struct EncodedStripe {
  std::string bytes;  // The index, the data and the stripe's footer.
  std::size_t index_length = 0;
  std::size_t data_length = 0;
  std::int64_t rows = 0;
  std::int64_t plain_size = 0;                      // Of its values before encoding.
  std::vector<proto::ColumnStatistics> statistics;  // For each column.
};

// Used by one thread at a time.
class StripeEncoder {
 public:
  explicit StripeEncoder(FileLayout& layout) : layout_(layout) {}

  // `rows` is a struct of the layout's columns. Returns the size of its values before encoding.
  std::int64_t Add(const ColumnView& rows, std::size_t count);

  bool empty() const { return rows_ == 0; }
  bool full() const;
  // Leaves it empty. A stripe of no rows is good only for its statistics.
  EncodedStripe Finish();

 private:
  ColumnEncoder& Root();

  FileLayout& layout_;
  std::unique_ptr<ColumnEncoder> root_;
  std::int64_t rows_ = 0;
  std::int64_t rows_in_group_ = 0;
  std::int64_t plain_size_ = 0;
};

}  // namespace skep::orc_format
