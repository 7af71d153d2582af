// Hive 4's discover.partitions and partition.retention.period, which each round of upkeep obeys.
#pragma once

#include <vector>

#include "statement/statement.h"

namespace skep {

std::vector<TableName> TablesThatDiscoverPartitions(Catalog& catalog);

// As MSCK REPAIR TABLE ... SYNC PARTITIONS, but it passes over whatever is no partition, and the
// directories that ExpirePartitions has let go.
void DiscoverPartitions(Statement& statement, const TableName& name);

// Drops the partitions that were added longer ago than the table's retention period, if it has one.
void ExpirePartitions(Statement& statement, const TableName& name);

// Whether the directory is one whose partition expired, and whose files were left.
bool HasExpired(Statement& statement, const Table& table, const Partition& found);

}  // namespace skep
