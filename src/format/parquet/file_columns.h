// The columns of a table that would read a Parquet file as it is.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/format.h"
#include "fs/file_system.h"
#include "settings/settings.h"
#include "skep/type.h"

namespace skep {

// What to make of columns and members that hold nothing but NULL.
enum class NullColumns {
  kAsString,     // Those of the null type are STRING.
  kAsVoid,       // They are VOID.
  kVoidIfEmpty,  // So are those of other types, where the statistics show no value.
};

// Throws kUnsupported if Hive has no type for one of them.
std::vector<Field> ParquetColumns(InputFile& file, const Settings& settings,
                                  NullColumns nulls = NullColumns::kAsString);

// What the columns and members count that are read as plain integers, such as "a duration in
// seconds", by their full names in lower case.
std::map<std::string, std::string> ParquetTimeUnits(InputFile& file, NullColumns nulls);

// Bytes that are equal only for files with the same columns, and are much quicker to come by.
// Nullopt if the file is not plainly Parquet.
std::optional<std::string> ParquetSchemaBytes(InputFile& file);

// Whether the schema's options have columns and struct fields matched by position.
bool ReadsParquetByPosition(const FileSchema& schema);

}  // namespace skep
