// A publication's changes, sorted by the table and partition that they are changes of.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/context.h"
#include "table/history/change_notes.h"

namespace skep {

struct TouchedPartition {
  const Partition* before = nullptr;  // Null if it is new,
  const Partition* after = nullptr;   // or dropped.
  bool has_file_changes = false;
  bool is_renamed = false;
};

// It points into the catalog changes.
struct TouchedTable {
  struct File {
    FileChange* change;
    std::string directory;  // That of the table or partition in which the change lies.
  };

  std::optional<Table> before;  // Nullopt if it is new,
  std::optional<Table> after;   // or dropped.
  std::map<std::string_view, TouchedPartition> partitions;
  std::vector<File> files;
  bool has_writes = false;
  bool is_stored = false;  // A PutTable names it.
  bool is_undropped = false;
  std::vector<const TouchedTable*> hosts;  // Others whose removals take some of its files too.
  std::deque<Partition> found;             // What the partitions point to, if not into the changes.

  const Table& table() const { return after ? *after : before.value(); }
};

struct TouchedTables {
  std::list<TouchedTable> tables;
  std::vector<FileChange*> loose;  // Removals that lie in none of them.
  std::vector<TableId> replaced;   // Tables that end, without having been dropped.
};

// Leaves out temporary tables. Of views and tables with metadata of their own, it has only drops.
TouchedTables FindTouchedTables(TableContext& context, std::span<const CatalogChange> changes,
                                const ChangeNotes& notes, std::span<FileChange> files);

// Whether its changes are recorded, where the metastore has a history.
bool HasRevisions(const Table& table);

// These two pass over statistics.
bool IsRedefined(const Table& before, const Table& after);
bool IsRedefined(const Partition& before, const Partition& after);

}  // namespace skep
