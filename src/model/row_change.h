// The rows in which the query of an UPDATE, DELETE or MERGE says what to change, in any order.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skep {

enum class RowAction : std::int8_t {
  kKeep,  // It matched, which counts toward MERGE's cardinality check, but no clause applied.
  kDelete,
  kUpdate,
  kInsert,
};

enum RowChangeColumn : std::size_t {
  kChangeAction,     // A TINYINT
  kChangePartition,  // The name of the old row's partition. NULL for kInsert, as is the next.
  kChangeRowId,
  kChangeValues,  // From here, the new row's data and partition columns. Absent for DELETE.
};

}  // namespace skep
