#include "fs/tree_listing.h"

#include <algorithm>

#include "fs/paths.h"
#include "fs/trees.h"
#include "settings/resources.h"

namespace skep {
namespace {

struct UnlistedDirectory {
  FileInfo info;
  TreeNode* node;
};

// Fills in the node, and returns those of its directories that are to be listed in turn. One that
// has gone since its parent was listed is left as not listed.
std::vector<UnlistedDirectory> AddChildren(const UnlistedDirectory& directory,
                                           std::optional<Listing> entries, const TreeFilter& enters,
                                           std::size_t depth) {
  std::vector<UnlistedDirectory> deeper;
  if (!entries || (entries->size() == 1 && entries->front().path == directory.info.path)) {
    return deeper;
  }
  directory.node->is_listed = true;
  directory.node->children.reserve(entries->size());
  for (FileInfo& entry : *entries) {
    TreeNode& child = directory.node->children.emplace_back(std::string(BaseName(entry.path)),
                                                            entry.size, entry.is_directory);
    if (child.is_directory && enters(child.name, depth)) {
      deeper.push_back({std::move(entry), &child});
    }
  }
  return deeper;
}

}  // namespace

const TreeNode* TreeNode::Child(std::string_view child_name) const {
  const auto found = std::ranges::lower_bound(children, child_name, {}, &TreeNode::name);
  return found != children.end() && found->name == child_name ? &*found : nullptr;
}

std::optional<TreeNode> ListTree(FileSystem& fs, const std::string& directory,
                                 const TreeFilter& enters, const Cancellation& cancellation) {
  TreeNode root{.name = std::string(BaseName(directory)), .is_directory = true};
  constexpr std::size_t kLocalThreads = 8;  // With a cold cache they mostly wait.
  std::vector<UnlistedDirectory> level =
      AddChildren({{directory}, &root}, fs.ListWithContents(directory), enters, 1);
  for (std::size_t depth = 2; !level.empty(); ++depth) {
    std::vector<std::vector<UnlistedDirectory>> deeper(level.size());
    ParallelFor(level.size(), IoThreads(directory, kLocalThreads), [&](std::size_t i) {
      cancellation.ThrowIfRequested();
      deeper[i] = AddChildren(level[i], EntriesOf(fs, level[i].info), enters, depth);
    });
    level.clear();
    for (std::vector<UnlistedDirectory>& directories : deeper) {
      std::ranges::move(directories, std::back_inserter(level));
    }
  }
  return root.is_listed ? std::optional(std::move(root)) : std::nullopt;
}

}  // namespace skep
