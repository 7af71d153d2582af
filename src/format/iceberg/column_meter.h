// Measures the columns of a data file, for its entry in a manifest.
#pragma once

#include <mutex>
#include <vector>

#include "format/iceberg/manifests.h"
#include "skep/column.h"

namespace skep::iceberg {

// Only columns of primitive types are measured. Safe to share between threads.
class ColumnMeter {
 public:
  // `properties` are the table's, whose write.metadata.metrics.* say how much is recorded.
  ColumnMeter(const Schema& schema, const Properties& properties);

  // It has the schema's columns.
  void Add(const Batch& batch);
  std::vector<ColumnMetrics> Metrics() const;

 private:
  struct Tally {
    std::int64_t nulls = 0;
    std::int64_t nans = 0;
    Value lowest;
    Value highest;
  };

  struct Column {
    std::size_t index;
    int id;
    Type type;
    std::size_t bound_length;  // In characters or bytes. 0 for no bounds.
    Tally tally;
  };

  template <class T>
  static Tally Measure(const ColumnView& column, std::size_t rows);

  std::mutex mutex_;
  std::int64_t rows_ = 0;
  std::vector<Column> columns_;
};

}  // namespace skep::iceberg
