// Planning to add, rename and move partitions, for ALTER TABLE and for the metastore's clients.

#pragma once

#include <string>
#include <vector>

#include "layout/acid_directories.h"
#include "statement/statement.h"
#include "table/commit/publication.h"

namespace skep {

Error PartitionExists(const Table& table, const std::string& name, std::string hint = {});

// Throws if the table may not have the partition's location. A read-only table gets no directory.
void PlanAddPartition(Statement& statement, Publication& publication, const Table& table,
                      Partition partition, bool is_read_only);

// Whether transactional files that turn up in the table's directory can be taken for its own.
bool IsWarehousesOwn(Statement& statement, const Table& table);

// For transactional files that a new partition, or a partition's new location, turns out to hold.
// Returns whether the table is read-only from now on. The whole table must be locked.
bool PlanFoundFiles(Statement& statement, Publication& publication, Table table,
                    const std::vector<acid::Directory>& found, bool is_ours);

// A partition takes its directory along if its table is managed, or is one that Hive 4 has
// translated to an external table. Throws if the name is taken.
void PlanRenamePartition(Statement& statement, Publication& publication, const Table& table,
                         const Partition& old, const std::string& new_name);

// Plans to move a directory, which need not exist, to a place that must be free. Returns false, and
// warns, if something else uses either, so that the directory has to stay where it is.
bool PlanMoveDirectory(Statement& statement, Publication& publication, const Owner& owner,
                       const std::string& from, const std::string& to);

// Throws if `to` exists.
void PlanPermittedMove(Statement& statement, Publication& publication, const Permit& permit,
                       const std::string& to);

}  // namespace skep
