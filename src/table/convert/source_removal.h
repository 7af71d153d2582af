// Deleting what a converted table no longer needs of its old files.
#pragma once

#include <set>
#include <span>
#include <string>

#include "table/commit/publication.h"
#include "table/file_split.h"

namespace skep {

// Plans to delete the partitions' files, deltas and bases, except for those that are `kept`. Where
// the rule for deleting keeps them, it warns.
void PlanSourceRemoval(TableContext& context, Publication& publication, const Table& table,
                       SharedPartitions partitions, std::span<const FileSplit> files,
                       const std::set<std::string>& kept);

}  // namespace skep
