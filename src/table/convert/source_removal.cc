#include "table/convert/source_removal.h"

#include <algorithm>

#include <fmt/format.h>

#include "fs/paths.h"
#include "model/capabilities.h"

namespace skep {
namespace {

bool HoldsAny(const std::set<std::string>& paths, const std::string& entry) {
  const auto below = paths.lower_bound(entry + "/");
  return paths.contains(entry) || (below != paths.end() && IsWithin(*below, entry));
}

}  // namespace

void PlanSourceRemoval(TableContext& context, Publication& publication, const Table& table,
                       SharedPartitions partitions, std::span<const FileSplit> files,
                       const std::set<std::string>& kept) {
  std::map<const Partition*, Listing> doomed;
  for (const auto& partition : partitions) {
    // Deletes, aborted writes and what compactions have replaced are in no split.
    if (CapabilitiesOf(table).keeps_versions) {
      std::ranges::copy_if(context.fs.List(partition->location).value_or(Listing()),
                           std::back_inserter(doomed[partition.get()]), [&](const FileInfo& entry) {
                             return !IsHiddenName(BaseName(entry.path)) &&
                                    !HoldsAny(kept, entry.path);
                           });
    }
  }
  std::set<std::string> whole;
  for (const auto& [partition, entries] : doomed) {
    std::ranges::transform(entries, std::inserter(whole, whole.end()), &FileInfo::path);
  }
  for (const FileSplit& split : files) {
    const std::string& location = split.partition->location;
    const std::string top = split.path.substr(0, split.path.find('/', location.size() + 1));
    if (!kept.contains(split.path) && !whole.contains(top)) {
      doomed[split.partition.get()].push_back({split.path, split.file_size});
    }
  }
  const Owner owner = Owner::OfTable(table);
  std::set<std::string, std::greater<>> emptied;  // Each before the one that holds it.
  std::set<std::string> planned;
  for (const auto& [partition, entries] : doomed) {
    const Ruling ruling = publication.rule().Judge(partition->location, Extent::kContents, owner);
    if (!ruling.permit) {
      context.warnings.Add(
          fmt::format("Some of the old files were left, because {}.", ruling.reason));
      continue;
    }
    const bool is_inside = IsWithin(partition->location, table.location);
    for (const FileInfo& entry : entries) {
      if (planned.insert(entry.path).second) {
        const FilePlace place{partition->location,
                              is_inside ? table.location : partition->location};
        publication.Delete(*ruling.permit, entry, publication.HomeFor(place));
      }
    }
    for (std::string path = partition->location; is_inside && path != table.location;
         path = ParentPath(path)) {
      emptied.insert(path);
    }
  }
  for (const std::string& directory : emptied) {
    if (const Ruling ruling = publication.rule().JudgeIfEmpty(directory, owner); ruling.permit) {
      publication.RemoveIfEmpty(*ruling.permit);
    }
  }
}

}  // namespace skep
