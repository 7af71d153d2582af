// Tables whose directories Skep did not write: finding transactional files, taking them over, and
// converting plain tables.
#pragma once

#include <span>
#include <vector>

#include "fs/tree_listing.h"
#include "layout/acid_directories.h"
#include "table/commit/publication.h"

namespace skep {

// The bases and deltas in a table's directory, at any depth of partitions, and in those of its
// partitions that lie elsewhere.
std::vector<acid::Directory> FindAcidDirectories(TableContext& context, const Table& table);
// Those directly in one directory.
std::vector<acid::Directory> FindAcidDirectories(FileSystem& fs, const std::string& directory);
std::vector<acid::Directory> AcidDirectoriesIn(const TreeNode& directory, const std::string& path);

// Looks at the files of a table that is being created, has a new location or partition, or has just
// been told to adopt them. Transactional files from elsewhere make it read-only, unless it has
// 'skep.adopt'='true' or `is_ours`; then it is made transactional, and the returned change has it
// continue above their write ids, and directories that are named after another metastore's
// transactions are planned to be renamed. Changes to `table` are the caller's to record.
std::optional<AdoptWrites> ReviewFoundFiles(TableContext& context, Publication& publication,
                                            Table& table, std::span<const acid::Directory> found,
                                            bool is_ours);

// Plans what a plain table's files need for it to become transactional, as `table` now is.
void PlanConversionToAcid(TableContext& context, Publication& publication, const Table& table);

// For bases and deltas that were copied into a table behind the metastore's back. The table would
// not see them at first, and they would then hide or delete its rows as their ids came round.
Error StrangeWrites(const Table& table, const std::string& directory);
// Throws that if a table that has never been written has any.
void CheckFirstWrite(TableContext& context, const Table& table);

std::string AbortedWritesWarning(const Table& table);

}  // namespace skep
