// Making one warehouse's catalog a copy of another's.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "skep/backup.h"
#include "table/context.h"

namespace skep {

// The locations that lie in the one warehouse are moved to the other.
class CatalogCopy {
 public:
  // Reads the catalog of `source`, which nobody may be changing. Adds the tables, and the locations
  // that lie outside, to the report.
  CatalogCopy(TableContext& source, TableContext& target, BackupReport& report);

  // The managed tables that are known to have rows, with their directories in `target`.
  const std::map<TableName, std::string>& filled_tables() const { return filled_tables_; }

  // Whether a directory, by its path in `target`, is from a compaction by Hive 4 that had not
  // committed. Only its own metastore knows that, so the copy would take it for whole.
  bool IsUnfinishedCompaction(const std::string& directory) const;

  // The changes to make in `target`, for when the files have been listed. Writes that had not
  // committed when the catalog was read count as aborted.
  std::vector<CatalogChange> Finish() &&;

 private:
  // False if it lies outside the warehouse, and so stays as it is.
  bool Rebase(std::string& location) const;
  void RebaseSchema(const TableName& table, Properties& properties);
  void AddTable(const Table& original);

  TableContext& source_;
  TableContext& target_;
  BackupReport& report_;
  std::vector<CatalogChange> changes_;
  std::map<TableName, std::string> filled_tables_;
  std::map<TableId, TableName> numbered_;                // The tables that have write ids.
  std::map<std::string, TableId> numbered_directories_;  // Theirs and their partitions'.
};

}  // namespace skep
