#include "table/iceberg/file_tasks.h"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include <fmt/format.h>

#include "format/iceberg/pruning.h"
#include "fs/trees.h"
#include "settings/resources.h"

namespace skep::iceberg {
namespace {

// Which deletes apply to which data files.
class DeleteIndex {
 public:
  DeleteIndex(const Version& version, const std::vector<DeletePtr>& deletes) : version_(version) {
    for (const DeletePtr& one : deletes) {
      const DataFile& file = one->file;
      const ColumnMetrics* paths = file.MetricsOf(kDeletedPathId);
      if (file.content == Content::kEqualityDeletes) {
        AddEqualityDeletes(one);
      } else if (!file.referenced_file.empty()) {
        by_path_[file.referenced_file].push_back(one);
      } else if (paths != nullptr && paths->lower && paths->lower == paths->upper) {
        by_path_[*paths->lower].push_back(one);
      } else {
        by_partition_[PartitionKeyOf(version, file)].push_back(one);
      }
    }
  }

  void Attach(FileTask& task) const {
    const std::string key = PartitionKeyOf(version_, task.file);
    AddPositionDeletes(task, by_path_, task.file.path);
    AddPositionDeletes(task, by_partition_, key);
    // A vector holds all of its file's position deletes.
    const auto is_vector = [](const DeletePtr& one) {
      return one->file.content_offset.has_value();
    };
    if (std::ranges::any_of(task.position_deletes, is_vector)) {
      std::erase_if(task.position_deletes, std::not_fn(is_vector));
    }
    for (const std::string& scope : {key, std::string()}) {
      const auto [first, last] = equalities_.equal_range(scope);
      for (auto group = first; group != last; ++group) {
        if (group->second->files[0]->sequence > task.sequence) {
          task.equality_deletes.push_back(group->second);
        }
      }
    }
  }

 private:
  using Lists = std::unordered_map<std::string, std::vector<DeletePtr>>;

  // A group's newest file is kept in front.
  void AddEqualityDeletes(const DeletePtr& one) {
    const bool is_global = !version_.metadata->SpecById(one->file.spec_id).IsPartitioned();
    const std::string scope = is_global ? "" : PartitionKeyOf(version_, one->file);
    const auto [first, last] = equalities_.equal_range(scope);
    auto group = std::find_if(first, last, [&](const auto& known) {
      return known.second->ids == one->file.equality_ids;
    });
    if (group == last) {
      group = equalities_.emplace(scope, std::make_shared<EqualityDeletes>(one->file.equality_ids));
    }
    std::vector<DeletePtr>& files = group->second->files;
    files.push_back(one);
    if (one->sequence > files[0]->sequence) {
      std::swap(files.front(), files.back());
    }
  }

  static void AddPositionDeletes(FileTask& task, const Lists& lists, const std::string& key) {
    const auto found = lists.find(key);
    for (std::size_t i = 0; found != lists.end() && i < found->second.size(); ++i) {
      const DeletePtr& one = found->second[i];
      const ColumnMetrics* paths = one->file.MetricsOf(kDeletedPathId);
      const std::string& path = task.file.path;
      if (one->sequence >= task.sequence &&
          (paths == nullptr ||
           (paths->lower.value_or(path) <= path && path <= paths->upper.value_or(path)))) {
        task.position_deletes.push_back(one);
      }
    }
  }

  const Version& version_;
  Lists by_path_;
  Lists by_partition_;
  std::multimap<std::string, std::shared_ptr<EqualityDeletes>> equalities_;  // "" for everywhere.
};

}  // namespace

std::vector<DeletePtr> FileTask::AllDeletes() const {
  std::vector<DeletePtr> all = position_deletes;
  for (const auto& group : equality_deletes) {
    std::ranges::copy_if(group->files, std::back_inserter(all),
                         [&](const DeletePtr& one) { return one->sequence > sequence; });
  }
  return all;
}

std::string PartitionKeyOf(const Version& version, const DataFile& file) {
  return PartitionKey(version.metadata->SpecById(file.spec_id), file.partition);
}

std::vector<Manifest> ListManifests(TableContext& context, const Version& version,
                                    const Snapshot* snapshot) {
  std::vector<Manifest> manifests;
  if (snapshot == nullptr) {
    return manifests;
  }
  const auto open = [&](const std::string& path) {
    return context.fs.Open(version.paths.Resolve(path));
  };
  for (const std::string& path : snapshot->manifests) {
    manifests.push_back(DescribeManifest(*open(path), path, snapshot->id));
  }
  if (!snapshot->manifest_list.empty()) {
    manifests = ReadManifestList(*open(snapshot->manifest_list));
  }
  if (manifests.empty() && snapshot->Count("added-data-files") > 0) {
    throw Error(ErrorCode::kCorruptFile,
                fmt::format("{} lists no manifests, though its snapshot has files",
                            snapshot->manifest_list));
  }
  return manifests;
}

std::vector<Entry> ReadEntries(TableContext& context, const Version& version,
                               const Manifest& manifest, const EntryChoice& choice) {
  context.cancellation.ThrowIfRequested();
  return ReadManifest(*context.fs.Open(version.paths.Resolve(manifest.path)), manifest,
                      version.metadata->SpecById(manifest.spec_id), choice);
}

void ForEachManifest(TableContext& context, const Version& version, std::size_t count,
                     const std::function<void(std::size_t)>& work) {
  ParallelFor(count, IoThreads(version.paths.actual, ThreadCount(context.settings)), work);
}

FilePlan PlanFiles(TableContext& context, const Version& version, const Snapshot* snapshot,
                   const FileChoice& choice) {
  FilePlan plan{ListManifests(context, version, snapshot)};
  const Pruner pruner(*version.metadata, *version.schema, choice.predicate);
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < plan.manifests.size(); ++i) {
    if (plan.manifests[i].LiveFiles() != 0 && pruner.MayMatchManifest(plan.manifests[i])) {
      chosen.push_back(i);
    }
  }
  plan.skipped_manifests = std::ssize(plan.manifests) - std::ssize(chosen);
  std::set<int> metrics = choice.metrics;
  metrics.insert(pruner.column_ids().begin(), pruner.column_ids().end());
  std::vector<std::vector<Entry>> entries(chosen.size());
  std::atomic<std::int64_t> skipped = 0;
  ForEachManifest(context, version, chosen.size(), [&](std::size_t i) {
    const Manifest& manifest = plan.manifests[chosen[i]];
    const PartitionSpec& spec = version.metadata->SpecById(manifest.spec_id);
    const bool is_global = manifest.has_deletes && !spec.IsPartitioned();
    const auto is_wanted = [&](const std::vector<Value>& values) {
      return pruner.MayMatchPartition(spec.id, values) &&
             (!choice.partition || is_global || choice.partition(PartitionKey(spec, values)));
    };
    entries[i] =
        ReadEntries(context, version, manifest,
                    {.partition = is_wanted,
                     .metrics = manifest.has_deletes ? std::set{kDeletedPathId} : metrics});
    skipped += static_cast<std::int64_t>(std::erase_if(entries[i], [&](const Entry& entry) {
      return !manifest.has_deletes && !pruner.MayMatchBounds(entry.file);
    }));
  });
  plan.skipped_by_bounds = skipped;
  // The newest manifests come first in a list, and rows are expected in the order of their writing.
  for (std::size_t i = chosen.size(); i-- > 0;) {
    for (Entry& entry : std::exchange(entries[i], {})) {
      if (ListedFile listed{std::move(entry), chosen[i]}; listed.file.content == Content::kData) {
        plan.tasks.push_back({std::move(listed)});
      } else {
        plan.deletes.push_back(std::make_shared<const ListedFile>(std::move(listed)));
      }
    }
  }
  if (!plan.deletes.empty()) {
    const DeleteIndex index(version, plan.deletes);
    std::ranges::for_each(plan.tasks, [&](FileTask& task) { index.Attach(task); });
  }
  return plan;
}

}  // namespace skep::iceberg
