// What the trash records of a dropped table, and finding files in it again.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "table/history/touched_tables.h"

namespace skep {

// `kept` are its removals, which have their places in the trash and are yet to be made.
Dropped DescribeDropped(TableContext& context, const TouchedTable& table,
                        std::span<const FileChange* const> kept);
std::optional<std::int64_t> BytesInTrash(const Dropped& dropped);

// Where the trash has files that were once in the directories, under any names that those have had.
std::vector<std::string> KeptFilesOf(std::set<std::string> directories,
                                     const std::vector<Undo>& undos);

}  // namespace skep
