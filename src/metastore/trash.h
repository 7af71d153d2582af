// The metastore's list of what was removed and can still be had back.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metastore/history.h"

namespace skep {

// Times are in milliseconds since 1970.
struct TrashEntry {
  // The numbers are stored.
  enum class Kind {
    kReplaced = 0,  // Files that one revision took out of a table.
    kTable = 1,
    kDatabase = 2,
    kFiles = 3,  // Files that belong to no history, and can only be copied back.
    kView = 4,
  };

  std::string id;
  Kind kind = Kind::kReplaced;
  TableName name;  // As it was then. For files of no table, `table` holds their path.
  TableId table{};
  std::int64_t time = 0;
  std::int64_t expires = 0;  // From then on it only waits to be erased.
  std::string user;
  std::optional<std::int64_t> bytes;
  std::vector<std::string> directories;  // All that there is to erase.
};

// As statements name it.
inline std::string_view KindName(TrashEntry::Kind kind) {
  constexpr std::array<std::string_view, 5> kNames = {"", "TABLE", "DATABASE", "FILES", "VIEW"};
  return kNames.at(static_cast<std::size_t>(kind));
}

// A directory that went into the trash whole.
struct KeptTree {
  std::string from;
  std::string to;
  std::optional<Statistics> contents;  // Counting hidden files too.
};

// What it takes to bring back a table or a database.
struct Dropped {
  Database database;
  std::vector<std::string> members;  // For a database: the ids of its tables' entries.
  std::optional<Table> table;
  std::vector<Partition> partitions;
  std::vector<KeptTree> trees;
  bool shares_trees = false;  // Some of its files are in those of another table of its database.
  acid::WriteId high_water{};
  std::vector<acid::WriteId> aborted;
};

class Trash {
 public:
  virtual ~Trash() = default;

  // These three give the oldest first. The first two include entries that have expired.
  virtual std::vector<TrashEntry> List() = 0;
  virtual std::vector<TrashEntry> ListOf(TableId table) = 0;
  virtual std::vector<TrashEntry> ListExpired() = 0;
  // Throws if it is gone.
  virtual Dropped Load(const std::string& id) = 0;

  // Makes it expire for everyone, so that its files can be erased. False if a statement may be
  // using them, or if this user may not change the metastore.
  virtual bool TryExpire(const TrashEntry& entry) = 0;
  // Once its files are gone. A dropped table's history goes with it.
  virtual void Forget(const TrashEntry& entry) = 0;
  // Overwrites what the metastore's own files still hold of deleted records, as far as it can.
  virtual void Scrub() {}
};

}  // namespace skep
