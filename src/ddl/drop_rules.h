// Removing tables, partitions and their rows, with the files that Skep owns and no others. For DROP
// and TRUNCATE, and for the metastore's clients.
#pragma once

#include <span>

#include "statement/statement.h"
#include "table/commit/publication.h"

namespace skep {

// Which of the tables that own their files lose them.
enum class DropFiles {
  kNone,
  kOfHiveTables,  // Not those of Delta Lake and the like, whose files Skep does not understand.
  kAll,           // For another engine, which does.
};

// Where the rule for deleting keeps a directory, these forget the entry, leave the files and warn.
void PlanDropTable(Statement& statement, Publication& publication, const Table& table,
                   DropFiles files = DropFiles::kOfHiveTables);
void PlanDropPartitions(Statement& statement, Publication& publication, const Table& table,
                        std::span<const Partition> partitions);

void CheckMayDropDatabase(const std::string& name);
// Throws if it has tables, unless `cascade`.
void PlanDropDatabase(Statement& statement, Publication& publication, const Database& database,
                      bool cascade, DropFiles files = DropFiles::kOfHiveTables);

// Removes the directories between the partitions' and the table's, if the partitions were the last
// in them.
void PlanTidyParents(Publication& publication, const Table& table,
                     std::span<const Partition> partitions);

// Exclusive locks on the top-level directories that hold these partitions, or directories of
// partitions. Those above a partition may be removed with it, so they must be covered too.
std::vector<Lock> RemovalLocks(const Table& table, std::vector<std::string> names);

// For the end of a session: deletes the files of a temporary table that was given a LOCATION, or
// warns that it may not.
void DeleteTemporaryFiles(Statement& statement, const Table& table);

// Throws unless Skep owns the table's files. `hint` is for that error.
void CheckMayTruncate(const Table& table, std::string hint = {});
// Deletes the partitions' files, and commits. They must be locked exclusively.
void Truncate(Statement& statement, const Table& table, std::vector<Partition> partitions);

}  // namespace skep
