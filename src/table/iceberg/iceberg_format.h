// The table format of Apache Iceberg.
#pragma once

#include "table/table_format.h"

namespace skep {

const TableFormat& IcebergFormat();

}  // namespace skep
