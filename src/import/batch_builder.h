// Gathers rows, and hands them on a batch at a time.
#pragma once

#include <deque>
#include <vector>

#include "base/transformed.h"
#include "import/source.h"
#include "types/column_writer.h"

namespace skep::importing {

class BatchBuilder {
 public:
  // `context` and `consume` must outlive it.
  BatchBuilder(const Context& context, const std::vector<Field>& columns,
               const RowSource::Consumer& consume)
      : context_(context), consume_(consume) {
    for (const Field& column : columns) {
      buffers_.emplace_back(column.type, kBatchRows);
    }
  }

  void StartRow(std::string_view path) {
    if (context_.starts_file && path != path_) {
      Flush();
      path_ = path;
      context_.starts_file(path_);
    }
  }

  // Then set row() of each column, and call EndRow with the size of its text.
  ColumnWriter& column(std::size_t index) { return buffers_[index]; }
  std::size_t row() const { return rows_; }

  void EndRow(std::size_t bytes) {
    constexpr std::size_t kMostBytes = 16 << 20;
    bytes_ += bytes;
    if (++rows_ == kBatchRows || bytes_ > kMostBytes) {
      Flush();
    }
  }

  void Flush() {
    if (rows_ == 0) {
      return;
    }
    consume_({rows_, Transformed(buffers_, &ColumnBuffer::View)});
    for (ColumnBuffer& buffer : buffers_) {
      buffer.Clear();
    }
    rows_ = bytes_ = 0;
  }

 private:
  const Context& context_;
  const RowSource::Consumer& consume_;
  std::string path_;
  std::deque<ColumnBuffer> buffers_;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace skep::importing
