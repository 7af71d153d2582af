// The columns that an ORC or Parquet file says it has.
#pragma once

#include <vector>

#include "layout/storage_formats.h"
#include "table/splits.h"

namespace skep {

// More levels of structs than any type has.
inline constexpr int kEveryLevel = 32767;

// The properties that have columns and struct fields matched by position, in either format.
Properties PositionalReading();
// The opposite, whatever the session's settings say.
Properties ReadingByName();

// Of a file of events, those of its rows.
std::vector<Field> StoredColumns(const TableContext& context, FileFormat format,
                                 const FileSplit& file);

}  // namespace skep
