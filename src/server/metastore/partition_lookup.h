// From the names and values that clients send to a table's partitions, and back.
#pragma once

#include "metastore/thrift/wire.h"
#include "server/metastore/call.h"

namespace skep::hms {

// The name in Hive's spelling. Throws unless it has each partition column, in order.
std::string CheckedPartitionName(const Table& table, const std::string& name);
// Throws kPartitionNotFound.
Partition GetNamedPartition(MetastoreCall& call, const Table& table, const std::string& name);
// Leaves out those that do not exist.
std::vector<Partition> FindNamedPartitions(MetastoreCall& call, const Table& table,
                                           const Strings& names);

std::vector<TPartition> DescribePartitions(const Table& table, std::vector<Partition> partitions);

}  // namespace skep::hms
