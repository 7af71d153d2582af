// The catalog seen the other way round: from a directory to what is located there.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/table.h"

namespace skep {

// A database, table or partition, as far as it has a claim on a directory.
struct Occupant {
  enum class Kind { kDatabase, kPartitionedTable, kTable, kPartition };

  Kind kind;
  TableId table_id{};
  TableName name;  // A database's has no table.
  std::string partition;
  std::string location;

  static Occupant OfDatabase(const std::string& name, std::string location);
  static Occupant OfTable(const Table& table);

  // Whether every data file below its location is its own. The others only hold occupants.
  bool ReadsFiles() const { return kind == Kind::kTable || kind == Kind::kPartition; }
  std::string Describe() const;
};

using OccupantFilter = std::function<bool(const Occupant&)>;

// It compares locations as they are spelled; table/occupancy.h follows their links. It may remember
// what it has read, so it should not outlive a statement. For one thread.
class LocationIndex {
 public:
  virtual ~LocationIndex() = default;

  // Comes once, before the next five. `near` is the first path that will be asked about.
  virtual void Load(const std::string& /*near*/) {}

  virtual std::vector<Occupant> At(const std::string& path) = 0;
  // Any that is wanted and lies below `path`. It need not look at the partitions of `except`.
  virtual std::optional<Occupant> FindBelow(const std::string& path, TableId except,
                                            const OccupantFilter& wanted) = 0;
  // Whether a LeaveFiles has named it.
  virtual bool WasLeft(const std::string& /*path*/) { return false; }

  // Between them, these paths pass through every link that a location had when it was last stored.
  virtual std::vector<std::string> LinkedPaths() = 0;
  // As many more locations as can be looked at quickly, for links that have been made since.
  virtual std::vector<std::string> SampleLocations() { return {}; }

  // True if it has to read through the catalog to answer.
  virtual bool IsSlow() const { return false; }
  // True inside the session's own directory for temporary tables, which nothing else reads.
  virtual bool IsPrivate(const std::string& /*path*/) const { return false; }
  // The file that holds the metastore. Empty if a server does.
  virtual std::string MetastoreFile() const { return {}; }
};

// For occupants that are few enough to hold in memory.
class ListedLocations : public LocationIndex {
 public:
  void Add(Occupant occupant);

  std::vector<Occupant> At(const std::string& path) override;
  std::optional<Occupant> FindBelow(const std::string& path, TableId except,
                                    const OccupantFilter& wanted) override;
  std::vector<std::string> LinkedPaths() override;

 private:
  std::multimap<std::string, Occupant> by_location_;
};

// The paths below a directory are those from `first` up to but not including `end`.
struct PathRange {
  std::string first;
  std::string end;

  static PathRange Below(const std::string& directory);
};

}  // namespace skep
