// Rewriting an Iceberg table's small files, and those with deletes. The old files stay until the
// snapshots that have them expire.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "metastore/compactions.h"
#include "table/iceberg/metadata_commit.h"

namespace skep::iceberg {

// What a compaction would find to do.
struct Ailments {
  std::int64_t files = 0;
  std::int64_t rows = 0;              // With those that are deleted.
  std::int64_t small_files = 0;       // That share a partition with others.
  std::int64_t most_small_files = 0;  // That a minor compaction would merge in one partition.
  std::int64_t delete_files = 0;
  std::int64_t most_delete_files = 0;  // That apply to one data file.
  std::int64_t deleted_rows = 0;
  std::int64_t equality_delete_files = 0;
  std::int64_t files_of_old_specs = 0;
};

Ailments FindAilments(TableContext& context, const Version& version);

// The initiator's rule.
std::optional<CompactionKind> NeededCompaction(TableContext& context, const Table& table);

// A minor compaction merges small files. A major one also applies deletes, and brings files to the
// current spec. It takes only the files that `is_wanted` picks. Takes the publishing lock, plans
// the commit, and returns a sentence on what it did.
std::string PlanCompaction(TableContext& context, Publication& publication, const Table& table,
                           CompactionKind kind,
                           const std::function<bool(const DataFile&)>& is_wanted);

}  // namespace skep::iceberg
