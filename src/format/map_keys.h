// Parquet and Avro allow a map to repeat a key, and Hive's types do not.
#pragma once

#include <cstddef>

#include "skep/type.h"

namespace duckdb {
class Vector;
}  // namespace duckdb

namespace skep {

// In every map inside `vector`, keeps of equal keys the first's place and the last's value, as Hive
// shows them.
void DropRepeatedKeys(duckdb::Vector& vector, const Type& type, std::size_t rows);

}  // namespace skep
