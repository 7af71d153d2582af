// Calls on column statistics. Those of files and rows travel with tables and partitions.

#include "model/column_statistics.h"
#include "server/metastore/column_statistics.h"
#include "server/metastore/methods.h"
#include "server/metastore/partition_lookup.h"
#include "table/commit/publication.h"

namespace skep::hms {
namespace {

using ColumnsStatistics = std::vector<TColumnStatistics>;
// New statistics for some columns, by partition. The table's own are under "".
using StatisticsEdits = std::map<std::string, std::map<std::string, Properties>>;

ColumnsStatistics StatisticsOf(const Table& table, const Properties& properties,
                               const Strings& columns) {
  ColumnsStatistics all;
  for (const std::string& name : columns) {
    if (const auto index = FindField(table.storage.columns, name)) {
      const Field& column = table.storage.columns[*index];
      if (auto one =
              DescribeColumnStatistics(column, GetColumnStatistics(properties, column.name))) {
        all.push_back(std::move(*one));
      }
    }
  }
  return all;
}

void EditStatistics(MetastoreCall& call, Text database, Text name, const StatisticsEdits& edits) {
  Table table = call.GetTable(database, name);
  Strings names;
  for (const auto& [partition, columns] : edits) {
    names.push_back(partition.empty() ? "" : CheckedPartitionName(table, partition));
  }
  table = call.LockTable(table, LockMode::kPublish, names);
  Publication publication(call.statement().tables);
  for (const auto& [partition_name, columns] : edits) {
    Partition partition = partition_name.empty() ? Partition{.properties = table.properties}
                                                 : GetNamedPartition(call, table, partition_name);
    for (const auto& [column, statistics] : columns) {
      if (column.empty()) {
        EraseColumnStatistics(partition.properties);
      } else if (const auto index = FindField(table.storage.columns, column)) {
        SetColumnStatistics(partition.properties, table.storage.columns[*index].name, statistics);
      }
    }
    if (partition_name.empty()) {
      table.properties = std::move(partition.properties);
      publication.Change(PutTable{table});
    } else {
      publication.Change(MakePutPartition(table, std::move(partition)));
    }
  }
  publication.Commit();
}

// Counts of distinct values cannot be added up without sketches, which Skep does not keep. So what
// would have to be merged becomes unknown.
bool SetStatistics(MetastoreCall& call, const std::vector<TStatistics>& all, bool merge) {
  StatisticsEdits edits;
  for (const TStatistics& one : all) {
    const TStatisticsSubject& subject = one.statsDesc;
    if (subject.dbName != all[0].statsDesc.dbName ||
        subject.tableName != all[0].statsDesc.tableName) {
      throw Error(ErrorCode::kInvalid, "the statistics belong to different tables");
    }
    for (const TColumnStatistics& column : one.statsObj) {
      edits[subject.isTblLevel ? "" : subject.partName][column.colName] =
          merge ? Properties() : ReadColumnStatistics(column.statsData);
    }
  }
  if (!edits.empty()) {
    EditStatistics(call, all[0].statsDesc.dbName, all[0].statsDesc.tableName, edits);
  }
  return true;
}

// With no column, those of all.
bool DeleteStatistics(MetastoreCall& call, Text database, Text name, Text partition, Text column) {
  StatisticsEdits edits;
  edits[partition][column] = {};
  EditStatistics(call, database, name, edits);
  return true;
}

}  // namespace

void AddStatisticsMethods(Methods& methods) {
  methods.Add(
      "get_table_statistics_req", [](MetastoreCall& call, const TStatisticsRequest& request) {
        // Hive asks about tables that it has yet to create, and expects no error.
        const auto table = call.catalog().FindTable(TableNameOf(request.dbName, request.tblName));
        return Wrap(table ? StatisticsOf(*table, table->properties, request.colNames)
                          : ColumnsStatistics());
      });
  methods.Add("get_partitions_statistics_req",
              [](MetastoreCall& call, const TStatisticsRequest& request) {
                const Table table = call.GetTable(request.dbName, request.tblName);
                std::map<std::string, ColumnsStatistics> by_name;
                for (const std::string& name : request.partNames) {
                  for (const Partition& partition : FindNamedPartitions(call, table, {name})) {
                    if (auto found = StatisticsOf(table, partition.properties, request.colNames);
                        !found.empty()) {
                      by_name[name] = std::move(found);
                    }
                  }
                }
                return Wrap(std::move(by_name));
              });
  // For want of sketches, as above. Hive then estimates.
  methods.Add("get_aggr_stats_for", [](MetastoreCall&) { return TAggregateStatistics(); });

  methods.Add("update_table_column_statistics update_partition_column_statistics",
              [](MetastoreCall& call, const TStatistics& one) {
                return SetStatistics(call, {one}, false);
              });
  methods.Add("update_table_column_statistics_req update_partition_column_statistics_req",
              [](MetastoreCall& call, const TSetStatisticsRequest& request) {
                return Wrap(SetStatistics(call, request.colStats, request.needMerge));
              });
  methods.Add("set_aggr_stats_for", [](MetastoreCall& call, const TSetStatisticsRequest& request) {
    return SetStatistics(call, request.colStats, request.needMerge);
  });
  methods.Add("delete_partition_column_statistics", DeleteStatistics);
  methods.Add("delete_table_column_statistics",
              [](MetastoreCall& call, Text database, Text name, Text column) {
                return DeleteStatistics(call, database, name, "", column);
              });
}

}  // namespace skep::hms
