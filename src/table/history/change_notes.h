// What a publication's history needs to know, beyond its changes to the catalog.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fs/file_system.h"
#include "metastore/trash.h"

namespace skep {

struct FileChange {
  enum class Kind { kAdd, kMove, kRemove };

  Kind kind;
  std::string from;  // Of an addition: where it is staged.
  std::string to;    // Of a removal: its place in the trash, once it has been given one.
};

// A statement fills in those that apply to it.
struct ChangeNotes {
  struct Amounts {
    std::optional<Statistics> added = Statistics{.rows = 0};
    std::optional<Statistics> removed = Statistics{.rows = 0};
  };

  // Adds to the rows and bytes of a table that is written. Nullopt stands for an unknown amount.
  void Count(const TableName& table, const std::optional<Statistics>& added,
             const std::optional<Statistics>& removed);

  std::map<TableName, Amounts> amounts;
  // Partitions whose files change while their descriptions may not.
  std::map<TableName, std::set<std::string>> touched;
  // What was seen of directories under the publishing locks, so that they need not be listed again.
  // For one that only gets more files, the fingerprint will do.
  std::map<std::string, std::shared_ptr<const Listing>> listings;
  std::map<std::string, Fingerprint> fingerprints;

  std::vector<Table> dropped_tables;
  std::optional<Database> dropped_database;
  std::map<TableName, std::shared_ptr<const Dropped>> undropped;  // By their new names.
  std::vector<std::string> taken_from_trash;                      // The ids of their entries.

  bool is_cleaning = false;
  bool is_rollback = false;
  bool keeps_loose_files = false;  // Those that it removes from no table go to the trash too.
  bool purges = false;             // What it drops is erased, with its earlier versions.
  bool purges_history = false;     // Of the tables that it touches.
  bool is_unrecorded = false;
};

// Nullopt is unknown, and makes the total so.
void AddAmount(std::optional<Statistics>& total, const std::optional<Statistics>& more);

}  // namespace skep
