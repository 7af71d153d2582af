#include "server/metastore/partition_lookup.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "layout/partition_name.h"
#include "metastore/thrift/descriptions.h"
#include "model/column_statistics.h"

namespace skep::hms {

std::string CheckedPartitionName(const Table& table, const std::string& name) {
  const Strings parts = Split(name, '/');
  for (std::size_t i = 0; i < parts.size() && i < table.partition_columns.size(); ++i) {
    const std::size_t equals = parts[i].find('=');
    if (equals == std::string::npos ||
        !EqualsIgnoreCase(UnescapePathName(parts[i].substr(0, equals)),
                          table.partition_columns[i].name)) {
      throw Error(ErrorCode::kInvalid, fmt::format("{} is not the name of a partition of {}",
                                                   QuoteString(name), table.name.ToString()));
    }
  }
  return PartitionNameOf(table, PartitionTexts(name));
}

Partition GetNamedPartition(MetastoreCall& call, const Table& table, const std::string& name) {
  std::vector<Partition> found = FindNamedPartitions(call, table, {name});
  if (found.empty()) {
    throw Error(ErrorCode::kPartitionNotFound,
                fmt::format("{} has no partition {}", table.name.ToString(), name));
  }
  return std::move(found[0]);
}

std::vector<Partition> FindNamedPartitions(MetastoreCall& call, const Table& table,
                                           const Strings& names) {
  std::vector<Partition> partitions;
  std::set<std::string> seen;
  for (const std::string& name : names) {
    auto partition = call.catalog().FindPartition(table, CheckedPartitionName(table, name));
    if (partition && seen.insert(partition->name).second) {
      partitions.push_back(std::move(*partition));
    }
  }
  return partitions;
}

std::vector<TPartition> DescribePartitions(const Table& table, std::vector<Partition> partitions) {
  std::vector<TPartition> wires(partitions.size());
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    EraseColumnStatistics(partitions[i].properties);  // They have calls of their own.
    Describe(table, partitions[i], wires[i]);
  }
  return wires;
}

}  // namespace skep::hms
