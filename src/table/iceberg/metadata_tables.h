// The tables that show an Iceberg table's own metadata, such as db.t.snapshots.
#pragma once

#include <string>

#include "table/iceberg/version.h"

namespace skep::iceberg {

// Its version holds its rows. Throws if there is none of that name.
Table MetadataTable(TableContext& context, Table table, const std::string& name);

}  // namespace skep::iceberg
