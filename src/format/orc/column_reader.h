// From the library's batches to DuckDB's vectors.
#pragma once

#include <cstddef>
#include <memory>

#include <orc/Vector.hh>

#include "format/orc/clock.h"
#include "format/orc/column_plan.h"
#include "format/scan_losses.h"
#include "format/vectors.h"

namespace skep::orc_format {

// What every column of one batch shares.
struct BatchContext {
  const duckdb::buffer_ptr<duckdb::VectorBuffer>& owner;  // Keeps the batch's memory alive.
  const StripeClock& clock;
};

class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  // Fills the first `rows` rows of a fresh vector. `batch` is null if the file lacks the column.
  virtual void Read(orc::ColumnVectorBatch* batch, std::size_t rows, const BatchContext& context,
                    duckdb::Vector& out) = 0;
};

// `zone` is for casts. The plan must outlive the reader.
std::unique_ptr<ColumnReader> MakeColumnReader(const ColumnPlan& plan, const TimeZone& zone,
                                               LossSite site);

// The batch that supplies `plan`, among the fields of a struct's batch, or null.
orc::ColumnVectorBatch* FieldBatch(orc::ColumnVectorBatch* parent, const ColumnPlan& plan);

}  // namespace skep::orc_format
