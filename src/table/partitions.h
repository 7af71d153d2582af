// Treating an unpartitioned table as one partition, with no name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metastore/catalog.h"

namespace skep {

std::vector<Partition> PartitionsOrTable(Catalog& catalog, const Table& table);
std::optional<Partition> FindPartitionOrTable(Catalog& catalog, const Table& table,
                                              const std::string& name);

// Stores a partition, or an unpartitioned table with its statistics.
CatalogChange RecordPartition(const Table& table, const Partition& partition);

}  // namespace skep
