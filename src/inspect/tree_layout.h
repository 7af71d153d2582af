// What the names in a tree tell of the table that it holds. Does no I/O.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "fs/tree_listing.h"
#include "layout/acid_directories.h"
#include "skep/type.h"

namespace skep {

struct TreeLayout {
  std::vector<Field> partition_columns;
  std::vector<std::set<std::string>> partition_texts;  // Of each, without the default partition.
  std::vector<acid::Directory> acid_directories;
  bool has_events = false;  // Otherwise a transactional table is insert-only.
  Listing files;            // Those that hold rows.
};

// For a partition column with these values. A type suits only if it would print each as it is
// spelled, so that "06" stays text.
Type NarrowestTypeFor(const std::set<std::string>& texts);
// Whether a partition column of that type would read them all.
bool AreValuesOf(const Type& type, const std::set<std::string>& texts);

// The partition columns are those above most of the directories that hold data. Directories that
// disagree are left out.
TreeLayout InferTreeLayout(const TreeNode& tree, const std::string& location,
                           const std::string& default_partition_name);

}  // namespace skep
