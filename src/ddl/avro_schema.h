// The columns of an Avro table that declares a schema instead of listing them.
#pragma once

#include "fs/file_system.h"
#include "model/table.h"

namespace skep {

// Replaces the table's columns with those of its 'avro.schema.literal' or 'avro.schema.url'. Does
// nothing to a table that is not Avro or has neither.
void TakeAvroColumns(FileSystem& fs, Table& table);

}  // namespace skep
