// Skep's batches as those of Arrow's C data interface.
#pragma once

#include <string>
#include <vector>

#include <arrow/c/abi.h>

#include "skep/column.h"

namespace skep::python {

// Arrow's nanoseconds reach only from 1677 to 2262.
enum class TimeUnit { kMicroseconds, kNanoseconds };

void ExportSchema(const std::vector<Field>& columns, TimeUnit unit, ArrowSchema& out);

// Joins several of Skep's batches into one, since Arrow's readers pay much for each.
class ArrowBatchBuilder {
 public:
  ArrowBatchBuilder(const std::vector<Field>& columns, TimeUnit unit);
  ~ArrowBatchBuilder();

  void Append(const Batch& batch);
  bool IsFull() const;
  bool IsEmpty() const { return rows_ == 0; }
  // Hands over what has been appended, and starts again.
  void Finish(ArrowArray& out);

  // About values that Arrow could not hold as they were.
  std::vector<std::string> Warnings() const;

 private:
  class Column;

  std::vector<Column> columns_;
  std::size_t rows_ = 0;
};

}  // namespace skep::python
