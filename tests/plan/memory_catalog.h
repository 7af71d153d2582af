// A catalog of tables that exist only as descriptions.

#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "layout/partition_key.h"
#include "layout/storage_formats.h"
#include "metastore/catalog.h"

namespace skep {

class MemoryCatalog final : public Catalog {
 public:
  // As Skep leaves a table that it has written: ORC, with known statistics.
  void Add(const std::string& name, std::vector<Field> columns,
           std::vector<Field> partition_columns = {},
           const std::vector<std::string>& partitions = {}, Bucketing bucketing = {},
           Properties properties = {}) {
    constexpr Statistics kContents{.files = 4, .bytes = 4000, .rows = 100};
    Table table{.id = TableId{std::ssize(tables_) + 1},
                .name = {"default", name},
                .storage = {.columns = std::move(columns), .bucketing = std::move(bucketing)},
                .partition_columns = std::move(partition_columns),
                .location = "/warehouse/" + name,
                .properties = std::move(properties),
                .statistics = kContents};
    table.properties.emplace("bucketing_version", "2");
    SetStoredAs(table.storage, "orc");
    const auto storage = std::make_shared<const Storage>(table.storage);
    for (const std::string& partition : partitions) {
      partitions_[name].push_back(
          {partition, table.location + "/" + partition, storage, {}, kContents});
    }
    tables_[name] = std::move(table);
  }

  std::vector<std::string> ListDatabases() override { return {"default"}; }
  std::optional<Database> FindDatabase(const std::string& name) override { return Database{name}; }
  std::vector<TableSummary> ListTables(const std::string& /*database*/) override { return {}; }

  std::optional<Table> FindTable(const TableName& name) override {
    return tables_.contains(name.table) ? std::optional(tables_[name.table]) : std::nullopt;
  }

  std::vector<Partition> ListPartitions(const Table& table, const KeyRange& keys) override {
    std::vector<Partition> found;
    for (const Partition& partition : partitions_[table.name.table]) {
      const std::string key = PartitionKey(table.partition_columns, partition.name);
      if (key >= keys.first && key < keys.end) {
        found.push_back(partition);
      }
    }
    partitions_fetched += found.size();
    return found;
  }

  std::int64_t CountPartitions(const Table& table) override {
    return std::ssize(partitions_[table.name.table]);
  }

  std::unique_ptr<LocationIndex> OpenLocationIndex() override { return nullptr; }

  std::size_t partitions_fetched = 0;

 private:
  std::map<std::string, Table> tables_;
  std::map<std::string, std::vector<Partition>> partitions_;
};

}  // namespace skep
