#include "commands/backup/catalog_copy.h"

#include <map>

#include "base/transformed.h"
#include "fs/paths.h"
#include "model/capabilities.h"
#include "model/declared_format.h"

namespace skep {
namespace {

class CatalogCopy {
 public:
  CatalogCopy(TableContext& source, TableContext& target, BackupReport& report)
      : source_(source), target_(target), report_(report) {}

  std::vector<CatalogChange> Make() {
    for (const std::string& database : target_.catalog.ListDatabases()) {
      for (const TableSummary& table : target_.catalog.ListTables(database)) {
        changes_.emplace_back(DropTable{{database, table.name}});
      }
      changes_.emplace_back(DropDatabase{database});
    }
    std::vector<Table> tables;
    std::vector<TableId> numbered;
    for (const std::string& name : source_.catalog.ListDatabases()) {
      Database database = source_.catalog.GetDatabase(name);
      Rebase(database.location);
      changes_.emplace_back(PutDatabase{std::move(database)});
      for (const TableSummary& summary : source_.catalog.ListTables(name)) {
        const Table& table = tables.emplace_back(source_.catalog.GetTable({name, summary.name}));
        if (CapabilitiesOf(table).has_snapshots) {
          numbered.push_back(table.id);
        }
      }
    }
    // Other engines commit without a lock. Before the partitions, so that none is missed.
    if (!numbered.empty()) {
      source_.transaction.TakeSnapshots(numbered);
    }
    for (const Table& table : tables) {
      source_.cancellation.ThrowIfRequested();
      AddTable(table);
    }
    report_.tables = std::ssize(tables);
    return std::move(changes_);
  }

 private:
  // False if it lies outside the warehouse, and so stays as it is.
  bool Rebase(std::string& location) const {
    if (location.empty()) {
      return true;
    }
    // A table may spell its location by way of a link to the warehouse.
    const auto real = [&](const std::string& path) {
      return source_.occupancy->RealPath(path, Extent::kContents);
    };
    const bool is_spelled_alike = IsWithin(location, source_.warehouse);
    const std::string path = is_spelled_alike ? location : real(location);
    const std::string root = is_spelled_alike ? source_.warehouse : real(source_.warehouse);
    if (!IsWithin(path, root)) {
      return false;
    }
    location = target_.warehouse + path.substr(root.size());
    return true;
  }

  void AddTable(const Table& original) {
    Table table = original;
    table.id = {};
    const bool is_inside = Rebase(table.location);
    if (!is_inside) {
      report_.left_out.push_back({table.name.ToString(), table.location});
    }
    if (const auto pointer = table.properties.find(kMetadataLocationProperty);
        is_inside && CapabilitiesOf(table).has_own_metadata) {
      std::string file = ResolveLocation(pointer->second);
      pointer->second = Rebase(file) ? LocationUri(file) : pointer->second;
    }
    changes_.emplace_back(PutTable{table});
    PutPartitions puts{table.name};
    std::map<std::string, std::vector<std::string>> outside;  // By the directory that holds them.
    for (Partition& partition : table.IsPartitioned() ? source_.catalog.ListPartitions(original)
                                                      : std::vector<Partition>()) {
      if (!Rebase(partition.location) && !IsWithin(partition.location, table.location)) {
        const auto home = HomeOf(partition);
        outside[home ? std::string(*home) : ParentPath(partition.location)].push_back(
            partition.location);
      }
      puts.partitions.push_back(MakePutPartition(table, std::move(partition)));
    }
    for (const auto& [home, locations] : outside) {
      report_.left_out.push_back({table.name.ToString(),
                                  locations.size() == 1 ? locations[0] : home,
                                  std::ssize(locations)});
    }
    if (!puts.partitions.empty()) {
      changes_.emplace_back(std::move(puts));
    }
    if (CapabilitiesOf(table).has_snapshots) {
      const acid::Snapshot& snapshot = source_.transaction.SnapshotOf(original.id);
      AdoptWrites adoption{table.name, snapshot.high_water};
      adoption.aborted.assign(snapshot.aborted.begin(), snapshot.aborted.end());
      adoption.aborted.insert(adoption.aborted.end(), snapshot.open.begin(), snapshot.open.end());
      changes_.emplace_back(std::move(adoption));
    }
  }

  TableContext& source_;
  TableContext& target_;
  BackupReport& report_;
  std::vector<CatalogChange> changes_;
};

}  // namespace

std::vector<CatalogChange> CopyCatalog(TableContext& source, TableContext& target,
                                       BackupReport& report) {
  return CatalogCopy(source, target, report).Make();
}

}  // namespace skep
