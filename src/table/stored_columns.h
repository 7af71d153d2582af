// The columns that an ORC or Parquet file says it has.
#pragma once

#include <vector>

#include "layout/storage_formats.h"
#include "table/splits.h"

namespace skep {

// Of a file of events, those of its rows.
std::vector<Field> StoredColumns(const TableContext& context, FileFormat format,
                                 const FileSplit& file);

}  // namespace skep
