// Tables of SymlinkTextInputFormat, whose directories hold lists of the files to read.
#pragma once

#include <memory>
#include <vector>

#include "table/file_split.h"

namespace skep {

// Replaces each split that is such a list with the files that it names, one on each line. A line
// may be a directory or a pattern. Throws if one names nothing.
std::vector<FileSplit> FollowManifests(TableContext& context, std::vector<FileSplit> splits);

}  // namespace skep
