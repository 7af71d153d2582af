// Putting staged files straight into partitions' directories, beside or in place of what is there.
#pragma once

#include <vector>

#include "table/commit/publication.h"
#include "table/write/write_spec.h"

namespace skep {

// Plans the renames and catalog changes, and returns the partitions as they will be. The caller
// holds publishing locks on them. A table that has no id yet is created.
// Throws if an overwrite would delete what the rule of deletion_rule.h keeps.
std::vector<Partition> PlanFilePlacement(TableContext& context, Publication& publication,
                                         const Table& table,
                                         const std::vector<WrittenPartition>& written);

// Plans to delete all that the partitions hold, and to record that.
void PlanEmptying(TableContext& context, Publication& publication, const Table& table,
                  std::vector<Partition> partitions);

}  // namespace skep
