// The columns of a table that would read a Parquet file as it is.
#pragma once

#include <vector>

#include "base/settings.h"
#include "format/format.h"
#include "fs/file_system.h"
#include "skep/type.h"

namespace skep {

// Throws kUnsupported if Hive has no type for one of them.
std::vector<Field> ParquetColumns(InputFile& file, const Settings& settings);

// Whether the schema's options have columns and struct fields matched by position.
bool ReadsParquetByPosition(const FileSchema& schema);

}  // namespace skep
