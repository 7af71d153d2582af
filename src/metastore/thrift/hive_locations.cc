#include "metastore/thrift/hive_locations.h"

#include <algorithm>

#include "fs/paths.h"
#include "metastore/thrift/descriptions.h"

namespace skep::hms {
namespace {

constexpr std::size_t kMostTablesRead = 2'000;
constexpr std::size_t kMostPartitionsRead = 10'000;

// Empty for a kind of store that Skep does not reach, and so cannot harm.
std::string ReachableLocation(const std::string& uri) {
  try {
    return uri.empty() ? "" : ResolveLocation(uri);
  } catch (const Error&) {
    return "";
  }
}

// How likely what lies at `location` is to have a part in `path`.
std::size_t Nearness(const std::string& location, const std::string& path) {
  const std::string left = WithMainScheme(location);
  const std::string right = WithMainScheme(path);
  const bool overlap = !left.empty() && (IsWithin(left, right) || IsWithin(right, left));
  return overlap ? std::min(left.size(), right.size()) : 0;
}

void SortNearestFirst(std::vector<Occupant>& occupants, const std::string& path) {
  std::ranges::stable_sort(occupants, std::greater(),
                           [&](const Occupant& one) { return Nearness(one.location, path); });
}

class HiveLocations final : public ListedLocations {
 public:
  HiveLocations(HiveCatalog& catalog, Connection& connection)
      : catalog_(catalog), connection_(connection) {}

  bool IsSlow() const override { return true; }

  void Load(const std::string& near) override {
    std::vector<Occupant> databases;
    for (const std::string& name : catalog_.ListDatabases()) {
      if (const std::optional<TDatabase> database = catalog_.FetchDatabase(name)) {
        databases.push_back(Occupant::OfDatabase(name, ReachableLocation(database->locationUri)));
        Add(databases.back());
      }
    }
    SortNearestFirst(databases, near);
    for (const Occupant& database : databases) {
      ReadTables(database.name.database, near);
    }
    SortNearestFirst(partitioned_, near);
    for (const Occupant& table : partitioned_) {
      // It may have been dropped a moment ago.
      Succeeds({Fault::kNoSuchObject}, [&] { ReadPartitionsOf(table, near); });
    }
  }

 private:
  void ReadTables(const std::string& database, const std::string& near) {
    if (tables_read_ >= kMostTablesRead) {
      return;
    }
    Strings names;
    for (TableSummary& table : catalog_.ListTables(database)) {
      if (table.kind != TableKind::kView) {
        names.push_back(std::move(table.name));
      }
    }
    // Most tables lie in a directory of their name.
    std::ranges::stable_partition(names, [&](const std::string& name) {
      return (near + "/").find("/" + name + "/") != std::string::npos;
    });
    names.resize(std::min(names.size(), kMostTablesRead - tables_read_));
    tables_read_ += names.size();
    for (const TTable& table : catalog_.FetchTables(database, names)) {
      const bool is_partitioned = !table.partitionKeys.empty();
      const Occupant occupant{
          is_partitioned ? Occupant::Kind::kPartitionedTable : Occupant::Kind::kTable,
          HiveCatalog::IdOf(table),
          {database, table.tableName},
          "",
          ReachableLocation(table.sd.location)};
      Add(occupant);
      if (is_partitioned && !occupant.location.empty()) {
        partitioned_.push_back(occupant);
        for (const auto& key : table.partitionKeys) {
          partition_columns_[occupant.name].push_back({key.name, TypeKind::kString});
        }
      }
    }
  }

  // Those of a nearby table that there is no time to fetch are taken to lie under their names.
  void ReadPartitionsOf(const Occupant& table, const std::string& near) {
    const std::size_t room = kMostPartitionsRead - partitions_read_;
    const bool is_near = Nearness(table.location, near) > 0;
    if (room == 0 && !is_near) {
      return;
    }
    const auto add = [&](std::string name, std::string location) {
      Add({Occupant::Kind::kPartition, table.table_id, table.name, std::move(name),
           std::move(location)});
    };
    auto names = connection_.Call<Strings>("get_partition_names", table.name.database,
                                           table.name.table, std::int16_t{-1});
    for (; names.size() > room; names.pop_back()) {
      if (is_near) {
        add(names.back(), JoinPath(table.location, names.back()));
      }
    }
    partitions_read_ += names.size();
    const Table shape{.name = table.name, .partition_columns = partition_columns_[table.name]};
    for (const TPartition& partition : catalog_.FetchPartitions(table.name, names)) {
      add(PartitionNameOf(shape, partition.values), ReachableLocation(partition.sd.location));
    }
  }

  HiveCatalog& catalog_;
  Connection& connection_;
  std::vector<Occupant> partitioned_;
  std::map<TableName, std::vector<Field>> partition_columns_;
  std::size_t tables_read_ = 0;
  std::size_t partitions_read_ = 0;
};

}  // namespace

std::unique_ptr<LocationIndex> OpenHiveLocations(HiveCatalog& catalog, Connection& connection) {
  return std::make_unique<HiveLocations>(catalog, connection);
}

}  // namespace skep::hms
