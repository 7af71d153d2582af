// All that one statement writes to one Iceberg table: a snapshot for each branch, in one commit.
#pragma once

#include <memory>

#include "table/write/table_write.h"

namespace skep::iceberg {

std::unique_ptr<TableWrite> BeginIcebergWrite(TableContext& context, Publication& publication,
                                              const Table& table);

}  // namespace skep::iceberg
