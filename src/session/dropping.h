// Planning the removal of tables and partitions, with the files that Skep owns and no others.
#pragma once

#include <span>

#include "session/statement.h"
#include "table/publication.h"

namespace skep {

// Which of the tables that own their files lose them.
enum class DropFiles {
  kNone,
  kOfHiveTables,  // Not those of Iceberg and the like, whose files Skep does not understand.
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

// For the end of a session. Throws nothing, and warns of what it leaves.
void DeleteTemporaryFiles(SessionState& session);

// Removes the directories between the partitions' and the table's, if the partitions were the last
// in them.
void PlanTidyParents(Publication& publication, const Table& table,
                     std::span<const Partition> partitions);

// Exclusive locks on the top-level directories that hold these partitions, or directories of
// partitions. Those above a partition may be removed with it, so they must be covered too.
std::vector<Lock> RemovalLocks(const Table& table, std::vector<std::string> names);

}  // namespace skep
