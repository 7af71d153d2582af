// Putting staged files into the directories of a table that is not transactional.
#pragma once

#include <vector>

#include "table/table_writer.h"

namespace skep {

// Plans the renames and catalog changes, and returns the partitions as they will be. The caller
// holds publishing locks on them. A table that has no id yet is created.
// Throws if an overwrite would delete what the rule of deletion_rule.h keeps.
std::vector<Partition> PlanPlainWrite(TableContext& context, Publication& publication,
                                      const Table& table,
                                      const std::vector<WrittenPartition>& written);

}  // namespace skep
