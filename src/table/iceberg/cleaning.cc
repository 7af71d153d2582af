#include "table/iceberg/cleaning.h"

#include <unordered_set>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "fs/object_store.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "table/commit/deletion_rule.h"
#include "table/iceberg/file_tasks.h"

namespace skep::iceberg {
namespace {

// The files that some snapshots lead to.
class Reachable {
 public:
  Reachable(TableContext& context, const Version& version) : context_(context), version_(version) {}

  // Returns what they add. Manifests that it has seen are not read again.
  Listing Add(const std::vector<const Snapshot*>& snapshots) {
    Listing added;
    std::vector<std::vector<Manifest>> lists(snapshots.size());
    ForEachManifest(context_, version_, lists.size(), [&](std::size_t i) {
      lists[i] = ListManifests(context_, version_, snapshots[i]);
    });
    std::vector<Manifest> unread;
    for (std::size_t i = 0; i < lists.size(); ++i) {
      Add(snapshots[i]->manifest_list, 0, added);
      for (Manifest& manifest : std::exchange(lists[i], {})) {
        if (Add(manifest.path, manifest.size, added)) {
          unread.push_back(std::move(manifest));
        }
      }
    }
    std::mutex mutex;
    ForEachManifest(context_, version_, unread.size(), [&](std::size_t i) {
      const std::vector<Entry> entries =
          ReadEntries(context_, version_, unread[i], {.metrics = std::set<int>()});
      const std::scoped_lock lock(mutex);
      for (const Entry& entry : entries) {
        Add(entry.file.path, entry.file.size, added);
      }
    });
    return added;
  }

  // All that the version's metadata leads to.
  void AddAll() {
    const Metadata& metadata = *version_.metadata;
    Listing added =
        Add(Transformed(metadata.snapshots, [](const auto& one) { return &one.second; }));
    Add(version_.metadata_file, 0, added);
    for (const auto& [time, path] : metadata.metadata_log) {
      Add(path, 0, added);
    }
    for (const auto& [snapshot, path] : metadata.statistics_files) {
      Add(path, 0, added);
    }
  }

  bool Add(const std::string& path, std::int64_t size, Listing& added) {
    const bool is_new = !path.empty() && paths_.insert(path).second;
    if (is_new) {
      added.push_back({version_.paths.Resolve(path), size});
    }
    return is_new;
  }

  // One file can be spelled in several ways, with another scheme, host or link. So a file counts as
  // reached if one is that has the same name, in a directory of the same name.
  std::unordered_set<std::string> Names() const {
    std::unordered_set<std::string> names;
    for (const std::string& path : paths_) {
      names.insert(NameOf(version_.paths.Resolve(path)));
    }
    return names;
  }

  static std::string NameOf(const std::string& path) {
    // Names such as Hive's 000000_0 recur in every partition. Iceberg's own hold a uuid.
    constexpr std::size_t kShortestUniqueName = 36;
    const std::string_view name = BaseName(path);
    return name.size() >= kShortestUniqueName ? std::string(name)
                                              : JoinPath(BaseName(ParentPath(path)), name);
  }

 private:
  TableContext& context_;
  const Version& version_;
  std::unordered_set<std::string> paths_;
};

Statistics DeleteFiles(TableContext& context, const Table& table, const Listing& files) {
  const std::string& home = VersionOf(table).paths.actual;
  DeletionRule rule(context);
  std::map<std::string, Ruling> rulings;
  std::vector<std::string> paths;
  Statistics deleted;
  for (const FileInfo& file : files) {
    const auto [ruling, is_new] = rulings.try_emplace(ParentPath(file.path));
    const std::string& directory = ruling->first;
    if (is_new) {
      const bool is_inside = IsWithin(rule.occupancy().RealPath(directory, Extent::kContents),
                                      rule.occupancy().RealPath(home, Extent::kContents));
      ruling->second = is_inside ? rule.Judge(directory, Extent::kContents, Owner::OfTable(table))
                                 : Ruling{.reason = "they lie outside " + home};
    }
    if (ruling->second.permit) {
      ruling->second.permit->CheckCovers(file.path);
      paths.push_back(file.path);
      deleted += {1, file.size};
    } else {
      context.warnings.Add(fmt::format("Some files were left, because {}.", ruling->second.reason));
    }
  }
  if (IsObjectPath(home)) {
    context.fs.objects().Delete(paths);
  } else {
    ForEachPath(paths, [&](std::size_t i) {
      // A manifest could name a directory.
      if (const auto found = context.fs.Stat(paths[i]); found && !found->is_directory) {
        context.fs.Remove(paths[i]);
      }
    });
  }
  return deleted;
}

}  // namespace

void CheckMayClean(const Version& version) {
  if (EqualsIgnoreCase(FindProperty(version.metadata->properties, "gc.enabled").value_or(""),
                       "false")) {
    throw Error(
        ErrorCode::kInvalid,
        version.table + " has gc.enabled=false, which says that other tables may share its files");
  }
}

Statistics DeleteExpiredFiles(TableContext& context, const Table& table, const Metadata& earlier) {
  const Version& version = VersionOf(table);
  std::vector<const Snapshot*> expired;
  for (const auto& [id, snapshot] : earlier.snapshots) {
    if (!version.metadata->snapshots.contains(id)) {
      expired.push_back(&snapshot);
    }
  }
  Reachable reachable(context, version);
  reachable.AddAll();
  const std::unordered_set<std::string> needed = reachable.Names();
  Listing files = reachable.Add(expired);
  for (const auto& [snapshot, path] : earlier.statistics_files) {
    reachable.Add(path, 0, files);
  }
  std::erase_if(
      files, [&](const FileInfo& file) { return needed.contains(Reachable::NameOf(file.path)); });
  return DeleteFiles(context, table, files);
}

Listing FindOrphans(TableContext& context, const Version& version, std::int64_t older_than) {
  Listing files;
  for (const char* name : {"data", "metadata"}) {
    std::ranges::move(ListDataFiles(context.fs, JoinPath(version.paths.actual, name)),
                      std::back_inserter(files));
  }
  Reachable reachable(context, version);
  reachable.AddAll();
  const std::unordered_set<std::string> needed = reachable.Names();
  std::erase_if(files, [&](const FileInfo& file) {
    return file.modified == 0 || file.modified / 1'000'000 >= older_than ||
           BaseName(file.path) == "version-hint.text" ||
           needed.contains(Reachable::NameOf(file.path));
  });
  return files;
}

Statistics DeleteOrphans(TableContext& context, const Table& table, std::int64_t older_than) {
  return DeleteFiles(context, table, FindOrphans(context, VersionOf(table), older_than));
}

}  // namespace skep::iceberg
