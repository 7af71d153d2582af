#include "table/partitions.h"

namespace skep {

std::vector<Partition> PartitionsOrTable(Catalog& catalog, const Table& table) {
  return table.IsPartitioned() ? catalog.ListPartitions(table) : std::vector{WholeTable(table)};
}

std::optional<Partition> FindPartitionOrTable(Catalog& catalog, const Table& table,
                                              const std::string& name) {
  return table.IsPartitioned() ? catalog.FindPartition(table, name) : WholeTable(table);
}

CatalogChange RecordPartition(const Table& table, const Partition& partition) {
  if (table.IsPartitioned()) {
    return MakePutPartition(table, partition);
  }
  PutTable change{table};
  change.table.statistics = partition.statistics;
  return change;
}

}  // namespace skep
