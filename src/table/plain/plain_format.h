// The table formats whose writes this metastore does not number.

#pragma once

#include "table/table_format.h"

namespace skep {

// Every file in a partition's directory holds rows. It also writes INSERT OVERWRITE DIRECTORY.
const TableFormat& PlainFormat();
// Read-only, for a table that was pointed at bases and deltas which another metastore numbered.
const TableFormat& ForeignFormat();

}  // namespace skep
