// The Hive types of Avro's.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/avro/schema.h"
#include "skep/type.h"

namespace skep::avro {

// The property that has a table's own schema.
inline constexpr std::string_view kLiteralProperty = "avro.schema.literal";

enum class Typing {
  kFile,     // What shows a file's values best. Names keep their case, and null is VOID.
  kTable,    // What Hive makes of a table's own schema. It knows only timestamp-millis.
  kIceberg,  // As kFile, with Iceberg's names, and its arrays that stand for maps.
};

// Throws kInvalid unless the schema is a record. `subject` is as for ParseSchema.
std::vector<Field> ColumnsOf(const Schema& row, Typing typing, const std::string& subject);
StoredFields IcebergFieldsOf(const Schema& row, const std::string& subject);

// Whether it is bytes or a fixed that stands for a decimal of a scale that Hive has.
bool IsDecimal(const Schema& type);
// Of any kind of timestamp. 0 for other types.
std::int64_t NanosPerUnit(const Schema& type);

}  // namespace skep::avro
