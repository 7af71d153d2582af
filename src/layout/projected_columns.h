// The four types of projected column: enum, integer, date and injected.
#pragma once

#include <memory>

#include "layout/partition_projection.h"

namespace skep {

// From the table's projection.<column>.* properties.
std::unique_ptr<ProjectedColumn> ReadProjectedColumn(const Table& table, const Field& column,
                                                     Int128 now);

}  // namespace skep
