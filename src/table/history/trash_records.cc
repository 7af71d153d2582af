#include "table/history/trash_records.h"

#include <ranges>

#include "fs/paths.h"
#include "fs/trees.h"
#include "model/capabilities.h"
#include "table/history/trash_places.h"

namespace skep {

Dropped DescribeDropped(TableContext& context, const TouchedTable& table,
                        std::span<const FileChange* const> kept) {
  Dropped dropped{.database = context.catalog.GetDatabase(table.before->name.database),
                  .table = table.before,
                  .partitions = {table.found.begin(), table.found.end()},
                  .shares_trees = !table.hosts.empty()};
  for (const FileChange* removal : kept) {
    dropped.trees.push_back({removal->from, removal->to});
    if (!IsRemote(removal->from)) {
      if (const std::optional<TreeSize> size = MeasureLocalTree(removal->from)) {
        dropped.trees.back().contents = {size->files, size->bytes};
      }
    }
  }
  if (CapabilitiesOf(*table.before).has_snapshots) {
    const acid::Snapshot writes = context.transactions.CurrentWrites(table.before->id);
    dropped.high_water = writes.high_water;
    dropped.aborted.assign(writes.open.begin(), writes.open.end());
    for (const AbortedWrite& write : context.transactions.AbortedWrites(table.before->id)) {
      if (write.has_files) {
        dropped.aborted.push_back(write.id);
      }
    }
  }
  return dropped;
}

std::optional<std::int64_t> BytesInTrash(const Dropped& dropped) {
  std::optional<Statistics> total = Statistics();
  for (const KeptTree& tree : dropped.trees) {
    AddAmount(total, tree.contents);
  }
  return total ? std::optional(total->bytes) : std::nullopt;
}

std::vector<std::string> KeptFilesOf(std::set<std::string> directories,
                                     const std::vector<Undo>& undos) {
  std::vector<std::string> kept;
  const auto is_inside = [&](std::string path) {
    while (!IsRoot(path) && !directories.contains(path)) {
      path = ParentPath(path);
    }
    return !IsRoot(path);
  };
  for (const Undo& undo : std::views::reverse(undos)) {
    for (const auto& [from, to] : std::views::reverse(undo.moves)) {
      if (from.empty() || to.empty()) {
        continue;
      }
      if (IsInTrash(to) && is_inside(from)) {
        kept.push_back(to);
      }
      std::vector<std::string> earlier;
      for (auto at = directories.lower_bound(to); at != directories.end() && at->starts_with(to);
           ++at) {
        if (IsWithin(*at, to)) {
          earlier.push_back(from + at->substr(to.size()));
        }
      }
      directories.insert(earlier.begin(), earlier.end());
    }
  }
  return kept;
}

}  // namespace skep
