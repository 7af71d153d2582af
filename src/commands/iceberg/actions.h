// The parts of AlterIceberg.
#pragma once

#include <functional>

#include "commands/iceberg/commands.h"
#include "table/iceberg/metadata_commit.h"

namespace skep::iceberg {

// Locks the table, has `edit` change its metadata, and commits.
void EditMetadata(Statement& statement, const ast::TableName& name,
                  const std::function<void(MetadataCommit&)>& edit);

// Picks the files of the partitions that any of the clauses names. It throws on a file whose spec
// cannot tell. The statement and the table must outlive it.
std::function<bool(const DataFile&)> FilesOfPartitions(
    Statement& statement, const Table& table, const std::vector<ast::PartitionSpec>& clauses);

// references.cc
void Run(Statement& statement, const ast::AlterTable& alter,
         const ast::alter::CreateReference& create);
void Run(Statement& statement, const ast::AlterTable& alter, const ast::alter::DropReference& drop);
void Run(Statement& statement, const ast::AlterTable& alter, const ast::alter::Execute& execute);

// upkeep.cc
void Run(Statement& statement, const ast::AlterTable& alter, const ast::alter::Compact& compact);
void RunExpiry(Statement& statement, const ast::TableName& name,
               const ast::alter::Execute& execute);
void RunOrphanDeletion(Statement& statement, const ast::TableName& name,
                       const ast::alter::Execute& execute);

// partitions.cc
void Run(Statement& statement, const ast::AlterTable& alter,
         const ast::alter::DropPartitions& drop);

}  // namespace skep::iceberg
