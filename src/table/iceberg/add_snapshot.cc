// Making a snapshot: its manifests, its manifest list and its summary.
#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "format/iceberg/history.h"
#include "format/iceberg/single_values.h"
#include "table/iceberg/metadata_commit.h"

namespace skep::iceberg {
namespace {

// Manifests are cut to this, in order of partition, so that a query of few partitions reads few.
constexpr std::size_t kManifestEntries = 4096;

// What a summary counts of some files, by the ends of its keys.
class FileTally {
 public:
  void Add(const DataFile& file) {
    counts_["files-size"] += file.size;
    counts_[file.content == Content::kData ? "data-files" : "delete-files"] += 1;
    counts_[file.content == Content::kData              ? "records"
            : file.content == Content::kPositionDeletes ? "position-deletes"
                                                        : "equality-deletes"] += file.rows;
  }

  const std::map<std::string, std::int64_t>& counts() const { return counts_; }

 private:
  std::map<std::string, std::int64_t> counts_ = {{"files-size", 0},       {"data-files", 0},
                                                 {"delete-files", 0},     {"records", 0},
                                                 {"position-deletes", 0}, {"equality-deletes", 0}};
};

SnapshotId NewSnapshotId(const Metadata& metadata) {
  std::random_device source;
  SnapshotId id = 0;
  while (id == 0 || metadata.snapshots.contains(id)) {
    id = std::uniform_int_distribution<SnapshotId>()(source);
  }
  return id;
}

class SnapshotMaker {
 public:
  SnapshotMaker(TableContext& context, const Version& version, const Metadata& metadata,
                const Snapshot* parent, const PutFile& put)
      : context_(context),
        version_(version),
        metadata_(metadata),
        parent_(parent),
        put_(put),
        snapshot_{.id = NewSnapshotId(metadata),
                  .parent = parent != nullptr ? std::optional(parent->id) : std::nullopt,
                  .sequence = metadata.last_sequence + 1,
                  .time = NextTime(metadata),
                  .schema_id = metadata.schema_id} {}

  Snapshot Make(FileChanges changes) && {
    const std::vector<Manifest> kept = CarryOver(changes);
    for (DataFile& file : changes.added) {
      added_.Add(file);
      Queue({Status::kAdded, snapshot_.id, changes.added_sequence, {}, std::move(file)});
    }
    std::vector<Manifest> manifests = WriteManifests();
    manifests.insert(manifests.end(), kept.begin(), kept.end());
    snapshot_.manifest_list =
        version_.paths.Record(put_(fmt::format("snap-{}-1-{}.avro", snapshot_.id, name_),
                                   EncodeManifestList(manifests, snapshot_)));
    snapshot_.summary = std::move(changes.summary);
    Summarize(changes.operation);
    return std::move(snapshot_);
  }

 private:
  static bool IsSmall(const Manifest& manifest) {
    return manifest.LiveFiles() < kManifestEntries / 4;
  }

  // Returns the parent's manifests that stay as they are, and queues the entries of the others.
  std::vector<Manifest> CarryOver(const FileChanges& changes) {
    constexpr std::int64_t kUsualMergeCount = 100;
    std::vector<Manifest> all = ListManifests(context_, version_, parent_);
    std::erase_if(all, [](const Manifest& manifest) { return manifest.LiveFiles() == 0; });
    const bool merges =
        FindProperty(metadata_.properties, "commit.manifest-merge.enabled") != "false" &&
        (changes.operation == "replace" ||
         std::ranges::count_if(all, IsSmall) >=
             metadata_.Number("commit.manifest.min-count-to-merge", kUsualMergeCount));
    const auto rewritten = std::ranges::stable_partition(all, [&](const Manifest& manifest) {
      const bool has_counts =
          std::ranges::all_of(manifest.files, &std::optional<std::int64_t>::has_value) &&
          std::ranges::all_of(manifest.rows, &std::optional<std::int64_t>::has_value);
      return has_counts && !changes.removes_all && !changes.removed.contains(manifest.path) &&
             !(merges && IsSmall(manifest));
    });
    std::vector<std::vector<Entry>> entries(rewritten.size());
    ForEachManifest(context_, version_, entries.size(), [&](std::size_t i) {
      entries[i] = ReadEntries(context_, version_, rewritten[static_cast<std::ptrdiff_t>(i)]);
    });
    for (std::size_t i = entries.size(); i-- > 0;) {
      const auto removed = changes.removed.find(rewritten[static_cast<std::ptrdiff_t>(i)].path);
      for (Entry& entry : entries[i]) {
        entry.status = Status::kExisting;
        if (changes.removes_all ||
            (removed != changes.removed.end() && removed->second.contains(entry.file.path))) {
          entry.status = Status::kDeleted;
          entry.snapshot = snapshot_.id;
          removed_.Add(entry.file);
        }
        Queue(std::move(entry));
      }
    }
    std::int64_t to_remove = 0;
    for (const auto& [manifest, paths] : changes.removed) {
      to_remove += std::ssize(paths);
    }
    Check(removed_.counts().at("data-files") + removed_.counts().at("delete-files") >= to_remove,
          "the files to remove are in the snapshot");
    all.erase(rewritten.begin(), rewritten.end());
    return all;
  }

  // Removed files have manifests of their own, which the next snapshot drops.
  void Queue(Entry entry) {
    queued_[{entry.file.content != Content::kData, entry.file.spec_id,
             entry.status == Status::kDeleted}]
        .push_back(std::move(entry));
  }

  std::vector<Manifest> WriteManifests() {
    std::vector<std::span<const Entry>> parts;
    for (auto& [kind, entries] : queued_) {
      std::ranges::stable_sort(entries, std::less(), [](const Entry& entry) -> const auto& {
        return entry.file.partition;
      });
      for (std::size_t done = 0; done < entries.size(); done += kManifestEntries) {
        parts.push_back(
            std::span(entries).subspan(done, std::min(kManifestEntries, entries.size() - done)));
      }
    }
    std::ranges::reverse(parts);  // Scans take a list from its end.
    std::vector<EncodedManifest> encoded(parts.size());
    ForEachManifest(context_, version_, parts.size(), [&](std::size_t i) {
      encoded[i] = EncodeManifest(metadata_, parts[i], snapshot_);
    });
    std::vector<Manifest> manifests;
    for (auto& [bytes, manifest] : encoded) {
      manifest.path =
          version_.paths.Record(put_(fmt::format("{}-m{}.avro", name_, manifests.size()), bytes));
      manifests.push_back(std::move(manifest));
    }
    return manifests;
  }

  void Summarize(const std::string& operation) {
    Properties& summary = snapshot_.summary;
    summary.insert(
        {{"operation", operation}, {"engine-name", "skep"}, {"engine-version", SKEP_VERSION}});
    for (const auto& [key, added] : added_.counts()) {
      const std::int64_t removed = removed_.counts().at(key);
      if (added > 0) {
        summary["added-" + key] = std::to_string(added);
      }
      if (removed > 0) {
        summary[(key == "data-files" || key == "records" ? "deleted-" : "removed-") + key] =
            std::to_string(removed);
      }
      if (const auto before = parent_ != nullptr ? parent_->Count("total-" + key) : 0) {
        summary["total-" + key] = std::to_string(*before + added - removed);
      }
    }
  }

  TableContext& context_;
  const Version& version_;
  const Metadata& metadata_;
  const Snapshot* parent_;
  const PutFile& put_;
  const std::string name_ = RandomUuid();
  Snapshot snapshot_;
  std::map<std::tuple<bool, int, bool>, std::vector<Entry>> queued_;
  FileTally added_;
  FileTally removed_;
};

}  // namespace

void AddSnapshot(TableContext& context, const Version& version, Metadata& metadata,
                 const std::string& branch, FileChanges changes, const PutFile& put) {
  const Snapshot snapshot = SnapshotMaker(context, version, metadata, metadata.Head(branch), put)
                                .Make(std::move(changes));
  metadata.last_sequence = snapshot.sequence;
  metadata.snapshots.emplace(snapshot.id, snapshot);
  MoveBranch(metadata, branch, snapshot.id, snapshot.time);
}

}  // namespace skep::iceberg
