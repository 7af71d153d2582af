// The forms of ALTER TABLE that add, drop and move partitions.
#pragma once

#include "hiveql/ast_table.h"
#include "layout/acid_directories.h"
#include "session/statement.h"
#include "table/publication.h"

namespace skep {

void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::AddPartitions& add);
void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::DropPartitions& drop);
void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::RenamePartition& rename);
void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::ExchangePartition& exchange);

// Whether transactional files that turn up in the table's directory can be taken for its own.
bool IsWarehousesOwn(Statement& statement, const Table& table);

// Throws if ALTER TABLE names a view, or ALTER VIEW a table.
void RequireKind(const ast::AlterTable& alter, const Table& table);

// For transactional files that a new partition, or a partition's new location, turns out to hold.
// Returns whether the table is read-only from now on. The whole table must be locked.
bool PlanMeetingFiles(Statement& statement, Publication& publication, Table table,
                      const std::vector<acid::Directory>& found, bool is_ours);

// A partition takes its directory along if its table is managed, or is one that Hive 4 has
// translated to an external table. Throws if the name is taken.
void PlanRenamePartition(Statement& statement, Publication& publication, const Table& table,
                         const Partition& old, const std::string& new_name);

// Plans to move a directory, which need not exist, to a place that must be free. Returns false, and
// warns, if something else uses either, so that the directory has to stay where it is.
bool PlanMoveDirectory(Statement& statement, Publication& publication, const Owner& owner,
                       const std::string& from, const std::string& to);

}  // namespace skep
