// Hive's two transactional table formats. Each write adds a base or deltas to its partitions, which
// a snapshot sees once the metastore has committed their write id.

#pragma once

#include "table/table_format.h"

namespace skep {

const TableFormat& InsertOnlyFormat();
const TableFormat& FullAcidFormat();

}  // namespace skep
