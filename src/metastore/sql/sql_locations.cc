#include "metastore/sql/sql_locations.h"

#include <algorithm>
#include <set>

#include "fs/paths.h"
#include "fs/real_paths.h"

namespace skep {
namespace {

// Looking at a location for links takes a few microseconds.
constexpr std::int64_t kMostSampledTables = 2'000;
constexpr std::int64_t kMostSampledPartitions = 2'000;

// Gathers the links that locations pass through, and stores each once.
class LinkRecorder {
 public:
  void LookAt(const std::string& location) {
    if (std::optional<std::string> link = finder_.LastLinkIn(location)) {
      links_.insert(std::move(*link));
    }
  }

  void Store(SqlDatabase& sql, const Records& records) const {
    for (const std::string& link : links_) {
      sql.Query("INSERT INTO links VALUES ($1) ON CONFLICT DO NOTHING", {records.StorePath(link)});
    }
  }

 private:
  LinkFinder finder_;
  std::set<std::string> links_;
};

// A path as a home, and the name of a partition or the start of one.
struct HomeAndName {
  std::string home;
  std::string name;
};

std::vector<HomeAndName> WaysToName(const std::string& path) {
  std::vector<HomeAndName> ways;
  for (std::string home = path; BaseName(home).find('=') != std::string_view::npos;) {
    home = ParentPath(home);
    ways.push_back({home, path.substr(JoinPath(home, "").size())});
  }
  return ways;
}

class SqlLocations final : public LocationIndex {
 public:
  SqlLocations(SqlDatabase& sql, const Records& records, Catalog& catalog, std::string file)
      : sql_(sql), records_(records), catalog_(catalog), file_(std::move(file)) {}

  void Load(const std::string& /*near*/) override {
    if (!ListUnindexed().empty()) {
      sql_.Write(Durability::kOrdered, [&] { IndexMigratedTables(); });
    }
    for (const std::string& name : catalog_.ListDatabases()) {
      if (std::optional<Database> database = catalog_.FindDatabase(name)) {
        databases_.Add(Occupant::OfDatabase(name, std::move(database->location)));
      }
    }
    const std::string& warehouse = records_.warehouse();
    const std::string end = PathRange::Below(warehouse).end;
    spells_out_warehouse_ =
        !sql_.Query(
                 "SELECT 1 FROM table_locations WHERE location >= $1 AND location < $2 UNION ALL "
                 "SELECT 1 FROM partitions WHERE location >= $1 AND location < $2 UNION ALL "
                 "SELECT 1 FROM storages WHERE home >= $1 AND home < $2 LIMIT 1",
                 {warehouse, end})
             .empty();
  }

  std::vector<Occupant> At(const std::string& path) override {
    std::vector<Occupant> found = databases_.At(path);
    for (const std::string& stored : StoredForms(path)) {
      for (const SqlRow& row :
           sql_.Query("SELECT id, database, name, location, partitioned FROM table_locations "
                      "JOIN tables ON id = table_id WHERE location = $1",
                      {stored})) {
        found.push_back(ReadTable(row));
      }
      for (const SqlRow& row :
           sql_.Query("SELECT id, database, t.name, location, p.name FROM partitions p "
                      "JOIN tables t ON id = table_id WHERE location = $1",
                      {stored})) {
        found.push_back(ReadDisplaced(row));
      }
    }
    for (const auto& [home, name] : WaysToName(path)) {
      for (const std::int64_t table : TablesAtHome(home)) {
        for (const SqlRow& row :
             sql_.Query("SELECT t.id, database, t.name, home, p.name FROM partitions p "
                        "JOIN storages s ON s.id = storage_id JOIN tables t ON t.id = p.table_id "
                        "WHERE p.table_id = $1 AND p.name = $2 AND location IS NULL",
                        {table, name})) {
          if (Occupant partition = ReadAtHome(row); partition.location == path) {
            found.push_back(std::move(partition));
          }
        }
      }
    }
    return found;
  }

  std::optional<Occupant> FindBelow(const std::string& path, TableId except,
                                    const OccupantFilter& wanted) override {
    std::optional<Occupant> found = databases_.FindBelow(path, except, wanted);
    const auto look_among = [&](const char* query, std::initializer_list<SqlParameter> parameters,
                                Occupant (SqlLocations::*read)(const SqlRow&) const) {
      for (const SqlRow& row : found ? std::vector<SqlRow>() : sql_.Query(query, parameters)) {
        Occupant occupant = (this->*read)(row);
        if (IsWithin(occupant.location, path) && wanted(occupant)) {
          found = std::move(occupant);
          return;
        }
      }
    };
    // Tables come first: one that is found saves reading its many partitions.
    for (const std::string& stored : StoredForms(path)) {
      const auto [first, end] = PathRange::Below(stored);
      look_among(
          "SELECT id, database, name, location, partitioned FROM table_locations "
          "JOIN tables ON id = table_id WHERE location >= $1 AND location < $2",
          {first, end}, &SqlLocations::ReadTable);
      look_among(
          "SELECT id, database, t.name, location, p.name FROM partitions p "
          "JOIN tables t ON id = table_id WHERE location >= $1 AND location < $2 AND id <> $3",
          {first, end, Stored(except)}, &SqlLocations::ReadDisplaced);
      // SQLite takes a CROSS JOIN in the order that it is written in.
      look_among(
          "SELECT t.id, database, t.name, home, p.name "
          "FROM storages s CROSS JOIN tables t CROSS JOIN partitions p "
          "WHERE home >= $1 AND home < $3 AND (home = $1 OR home >= $2) AND s.table_id <> $4 "
          "AND t.id = s.table_id AND p.table_id = s.table_id AND storage_id = s.id "
          "AND location IS NULL",
          {stored, first, end, Stored(except)}, &SqlLocations::ReadAtHome);
    }
    for (const auto& [home, name] : WaysToName(path)) {
      const auto [first, end] = PathRange::Below(name);
      for (const std::int64_t table : TablesAtHome(home)) {
        // Adding 0 keeps the planner from reading all the table's partitions by their key.
        look_among(
            "SELECT t.id, database, t.name, home, p.name "
            "FROM partitions p CROSS JOIN storages s CROSS JOIN tables t "
            "WHERE p.name >= $2 AND p.name < $3 AND p.table_id + 0 = $1 AND location IS NULL "
            "AND s.id = storage_id AND t.id = $1",
            {table, first, end}, &SqlLocations::ReadAtHome);
      }
    }
    return found;
  }

  bool WasLeft(const std::string& path) override {
    return std::ranges::any_of(StoredForms(path), [&](const std::string& stored) {
      return !sql_.Query("SELECT 1 FROM left_directories WHERE path = $1", {stored}).empty();
    });
  }

  std::vector<std::string> LinkedPaths() override {
    std::vector<std::string> paths = databases_.LinkedPaths();
    AddPaths(sql_.Query("SELECT path FROM links"), paths);
    return paths;
  }

  std::vector<std::string> SampleLocations() override {
    std::vector<std::string> paths;
    AddPaths(sql_.Query("SELECT location FROM table_locations "
                        "ORDER BY table_id DESC LIMIT $1",
                        {kMostSampledTables}),
             paths);
    std::int64_t room = kMostSampledPartitions;
    for (const SqlRow& table :
         sql_.Query("SELECT id, partition_count FROM tables WHERE partition_count BETWEEN 1 AND $1 "
                    "ORDER BY partition_count LIMIT $1",
                    {room})) {
      room -= table.Integer(1);
      if (room < 0) {
        break;
      }
      for (Partition& partition : catalog_.ListPartitions({.id = TableId{table.Integer(0)}})) {
        paths.push_back(std::move(partition.location));
      }
    }
    return paths;
  }

  std::string MetastoreFile() const override { return file_; }

 private:
  std::vector<SqlRow> ListUnindexed() {
    return sql_.Query("SELECT database, name FROM tables WHERE located = 0");
  }

  // The migration that made the index could not fill it, since that takes a look at the files.
  void IndexMigratedTables() {
    LinkRecorder links;
    for (const SqlRow& row : ListUnindexed()) {
      const Table table = catalog_.GetTable({row.Text(0), row.Text(1)});
      sql_.Query("UPDATE tables SET located = 1 WHERE id = $1", {Stored(table.id)});
      IndexTable(sql_, records_, Stored(table.id), table);
      for (const Partition& partition : catalog_.ListPartitions(table)) {
        links.LookAt(partition.location);
      }
    }
    links.Store(sql_, records_);
  }

  // A path in the warehouse is stored relative to it, unless the process that stored it knew the
  // warehouse by another name.
  std::set<std::string> StoredForms(const std::string& path) const {
    std::set<std::string> forms = {records_.StorePath(path)};
    if (spells_out_warehouse_) {
      forms.insert(path);
    }
    return forms;
  }

  // The tables that have, or once had, partitions under their own names in `home`.
  const std::set<std::int64_t>& TablesAtHome(const std::string& home) {
    const auto [found, added] = tables_by_home_.try_emplace(home);
    for (const std::string& stored : added ? StoredForms(home) : std::set<std::string>()) {
      for (const SqlRow& row :
           sql_.Query("SELECT table_id FROM storages WHERE home = $1", {stored})) {
        found->second.insert(row.Integer(0));
      }
    }
    return found->second;
  }

  void AddPaths(const std::vector<SqlRow>& rows, std::vector<std::string>& paths) const {
    for (const SqlRow& row : rows) {
      paths.push_back(records_.LoadPath(row.Text(0)));
    }
  }

  // Each query gives a table's id, database and name, then a path, then one column of its own.
  Occupant Read(const SqlRow& row, Occupant::Kind kind, std::string partition) const {
    return {kind,
            TableId{row.Integer(0)},
            {row.Text(1), row.Text(2)},
            std::move(partition),
            records_.LoadPath(row.Text(3))};
  }

  Occupant ReadTable(const SqlRow& row) const {
    return Read(
        row, row.Integer(4) != 0 ? Occupant::Kind::kPartitionedTable : Occupant::Kind::kTable, "");
  }

  Occupant ReadDisplaced(const SqlRow& row) const {
    return Read(row, Occupant::Kind::kPartition, row.Text(4));
  }

  Occupant ReadAtHome(const SqlRow& row) const {
    Occupant partition = ReadDisplaced(row);
    partition.location = JoinPath(partition.location, partition.partition);
    return partition;
  }

  SqlDatabase& sql_;
  const Records& records_;
  Catalog& catalog_;
  const std::string file_;
  bool spells_out_warehouse_ = false;
  ListedLocations databases_;
  std::map<std::string, std::set<std::int64_t>> tables_by_home_;
};

}  // namespace

std::unique_ptr<LocationIndex> OpenSqlLocations(SqlDatabase& sql, const Records& records,
                                                Catalog& catalog, std::string file) {
  return std::make_unique<SqlLocations>(sql, records, catalog, std::move(file));
}

void IndexTable(SqlDatabase& sql, const Records& records, std::int64_t id, const Table& table) {
  if (table.kind == TableKind::kView) {
    return;
  }
  sql.Query(
      "INSERT INTO table_locations VALUES ($1, $2, $3) ON CONFLICT (table_id) "
      "DO UPDATE SET location = $2 WHERE table_locations.location <> $2",
      {id, records.StorePath(table.location), std::int64_t{table.IsPartitioned()}});
  LinkRecorder links;
  links.LookAt(table.location);
  links.Store(sql, records);
}

void IndexPartitions(SqlDatabase& sql, const Records& records,
                     std::span<const PutPartition* const> changes) {
  LinkRecorder links;
  for (const PutPartition* change : changes) {
    links.LookAt(change->partition.location);
  }
  links.Store(sql, records);
}

}  // namespace skep
