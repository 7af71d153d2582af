// Which bytes a reader of some columns will read.
#pragma once

#include <span>

#include "format/parquet/column_plan.h"

namespace skep::parquet {

ReadStep ChunksToRead(const thrift::RowGroup& group, std::span<const ColumnPlan> plans);

}  // namespace skep::parquet
