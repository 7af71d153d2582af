// From a snapshot to its data files, each with the deletes that apply to it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "format/iceberg/manifests.h"
#include "table/iceberg/version.h"

namespace skep::iceberg {

// An entry, and the place of its manifest in the snapshot's list.
struct ListedFile : Entry {
  std::size_t manifest = 0;
};

using DeletePtr = std::shared_ptr<const ListedFile>;

// The files that delete by the same columns, from the same partition or from all.
struct EqualityDeletes {
  std::vector<int> ids;
  std::vector<DeletePtr> files;
};

struct FileTask : ListedFile {
  std::vector<DeletePtr> position_deletes;
  // In each, some files are newer than this one, and only those apply.
  std::vector<std::shared_ptr<const EqualityDeletes>> equality_deletes;

  bool HasDeletes() const { return !position_deletes.empty() || !equality_deletes.empty(); }
  std::vector<DeletePtr> AllDeletes() const;
};

struct FileChoice {
  Predicate predicate;  // On the version's columns.
  // Chooses among partitions too, by their keys. Null takes all.
  std::function<bool(const std::string&)> partition;
  std::set<int> metrics;  // The ids of further columns whose metrics are to be kept.
};

struct FilePlan {
  std::vector<Manifest> manifests;
  std::vector<FileTask> tasks;
  std::vector<DeletePtr> deletes;  // Of the same partitions, whether or not they apply.
  // What was ruled out.
  std::int64_t skipped_manifests = 0;
  std::int64_t skipped_by_bounds = 0;
};

FilePlan PlanFiles(TableContext& context, const Version& version, const Snapshot* snapshot,
                   const FileChoice& choice = {});

std::vector<Manifest> ListManifests(TableContext& context, const Version& version,
                                    const Snapshot* snapshot);
std::vector<Entry> ReadEntries(TableContext& context, const Version& version,
                               const Manifest& manifest, const EntryChoice& choice = {});
// Calls `work` with the index of each, on as many threads as suit reading them.
void ForEachManifest(TableContext& context, const Version& version, std::size_t count,
                     const std::function<void(std::size_t)>& work);

std::string PartitionKeyOf(const Version& version, const DataFile& file);

}  // namespace skep::iceberg
