// The description of an Iceberg table that is yet to be created, and the properties of any.
#pragma once

#include <vector>

#include "format/iceberg/evolution.h"
#include "table/iceberg/version.h"

namespace skep::iceberg {

// `table` has every column among its data columns, and the file format that it is to write. The
// result counts as opened, and a MetadataCommit creates it.
Table NewIcebergTable(Table table, const std::vector<PartitionTerm>& partitioning);

// Puts a property where it belongs: in the metadata, or in the catalog's record.
void SetProperty(Metadata& metadata, Table& record, const std::string& key,
                 const std::string& value);

}  // namespace skep::iceberg
