#include "table/write/file_placement.h"

#include <algorithm>
#include <map>
#include <set>

#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/bucket_filter.h"
#include "layout/file_names.h"
#include "layout/other_tables.h"
#include "model/capabilities.h"
#include "settings/resources.h"
#include "table/history/holding.h"
#include "table/partitions.h"
#include "table/scan/listing.h"

namespace skep {
namespace {

// Hadoop's local file system checks a file against this one, so it must not outlive its file.
bool IsChecksumOfData(std::string_view name) {
  return name.starts_with('.') && name.ends_with(".crc") && !IsHiddenName(name.substr(1));
}

// What a directory holds, apart from the `replaced` files. Adds the names that are taken in it.
Statistics MeasureRemaining(FileSystem& fs, const Partition& partition, Listing entries,
                            const std::set<std::string>& replaced, TakenNames& names) {
  for (const FileInfo& entry : entries) {
    const std::string_view name = BaseName(entry.path);
    if (!replaced.contains(entry.path)) {
      names.Add(IsChecksumOfData(name) ? name.substr(1, name.size() - 5) : name);
    }
  }
  Listing files = DataFilesAmong(fs, std::move(entries));
  std::erase_if(files, [&](const FileInfo& file) { return replaced.contains(file.path); });
  return Measure(files, partition.statistics);
}

// Hidden entries, which may be another writer's work in progress, are not replaced.
bool IsReplaceable(const FileInfo& entry) {
  const std::string_view name = BaseName(entry.path);
  return !IsHiddenName(name) || IsChecksumOfData(name);
}

// Emptying it would reach beyond what was permitted.
void RequireNoLink(Publication& publication, const std::string& directory) {
  Occupancy& occupancy = publication.rule().occupancy();
  if (occupancy.RealPath(directory, Extent::kEntry) !=
      occupancy.RealPath(directory, Extent::kContents)) {
    throw Error(ErrorCode::kInvalidPath,
                "will not replace the files in " + directory + ", which is a symbolic link",
                "Remove the link first.");
  }
}

// The directories that hold one of `kept` stay, and are only emptied.
void DeleteContents(FileSystem& fs, Publication& publication, const Permit& permit,
                    const Listing& entries, const std::string& home,
                    const std::set<std::string>& kept) {
  for (const FileInfo& entry : entries) {
    const auto is_inside = [&](const std::string& path) { return IsWithin(path, entry.path); };
    if (entry.is_directory && std::ranges::any_of(kept, is_inside)) {
      RequireNoLink(publication, entry.path);
      DeleteContents(fs, publication, permit, EntriesOf(fs, entry).value_or(Listing()), home, kept);
    } else if (IsReplaceable(entry)) {
      publication.Delete(permit, entry, home);
    }
  }
}

// Gives permits to empty the directories of one table's partitions.
class EmptyingPermits {
 public:
  EmptyingPermits(DeletionRule& rule, const Table& table,
                  const std::vector<WrittenPartition>& written,
                  const std::vector<Partition>& partitions)
      : rule_(rule), table_(table) {
    // Partitions that share files can be emptied together, but cannot each get rows of their own.
    std::set<std::string> names;
    for (std::size_t i = 0; i < written.size(); ++i) {
      if (written[i].overwrite && written[i].files.empty()) {
        names.insert(partitions[i].name);
        left_empty_.emplace(RealPathOf(partitions[i]), partitions[i].name);
      }
    }
    together_ = Owner::OfPartitions(table, std::move(names));
  }

  // Nullopt if its files go with those of another partition.
  std::optional<Permit> Allow(const Partition& partition) {
    const bool stays_empty = together_.partitions.contains(partition.name);
    const Owner alone = stays_empty ? Owner() : OwnerOf(partition);
    Permit permit =
        rule_.Judge(partition.location, Extent::kContents, stays_empty ? together_ : alone)
            .Require("replace the files of " + Lock{{}, table_.name, partition.name}.Describe());
    return stays_empty && GoesWithAnother(partition) ? std::nullopt : std::optional(permit);
  }

 private:
  Owner OwnerOf(const Partition& partition) {
    if (table_.kind != TableKind::kDirectory) {
      return Owner::OfPartitions(table_, {partition.name});
    }
    const std::optional<Occupant> host = rule_.FindHost(partition.location, Extent::kContents);
    return host ? Owner::Of(*host) : Owner();
  }

  std::string RealPathOf(const Partition& partition) {
    return rule_.occupancy().RealPath(partition.location, Extent::kContents);
  }

  bool GoesWithAnother(const Partition& partition) {
    for (std::string path = RealPathOf(partition);; path = ParentPath(path)) {
      const auto found = left_empty_.find(path);
      if (found != left_empty_.end() && found->second != partition.name) {
        return true;
      }
      if (IsRoot(path) || IsHiddenName(BaseName(path))) {
        return false;
      }
    }
  }

  DeletionRule& rule_;
  const Table& table_;
  Owner together_;
  std::map<std::string, std::string> left_empty_;  // The first partition at each real path.
};

std::string DirectoryOfFile(const Partition& partition, const StagedFile& file) {
  return file.directory.empty() ? partition.location : JoinPath(partition.location, file.directory);
}

// The directories inside the partition's that get files.
std::set<std::string> InnerDirectories(const Partition& partition,
                                       const WrittenPartition& written) {
  std::set<std::string> directories;
  for (const StagedFile& file : written.files) {
    if (!file.directory.empty()) {
      directories.insert(DirectoryOfFile(partition, file));
    }
  }
  return directories;
}

void NoteListing(ChangeNotes& notes, const WrittenPartition& written, const std::string& directory,
                 const Listing& entries) {
  const bool only_adds = !written.overwrite && written.replaced.empty();
  if (const auto fingerprint = only_adds ? FingerprintOfFiles(entries, directory) : std::nullopt) {
    notes.fingerprints[directory] = *fingerprint;
  } else if (!entries.empty()) {
    notes.listings[directory] = std::make_shared<const Listing>(entries);
  }
}

// For the table's history. Merging files adds and removes bytes, but no rows.
void CountWrite(FileSystem& fs, ChangeNotes& notes, const Table& table,
                const WrittenPartition& written, const Partition& partition,
                const Listing& entries) {
  Statistics added{.rows = 0};
  Statistics removed{.rows = 0};
  for (const StagedFile& file : written.files) {
    added += {1, file.bytes, written.replaced.empty() ? file.rows : 0};
  }
  if (written.overwrite && CapabilitiesOf(table).keeps_versions && partition.statistics) {
    removed = *partition.statistics;
  } else if (written.overwrite || !written.replaced.empty()) {
    Listing files = DataFilesAmong(fs, entries);
    std::erase_if(files, [&](const FileInfo& file) {
      return !written.overwrite && !written.replaced.contains(file.path);
    });
    removed = Measure(files, partition.statistics);
    removed.rows = written.overwrite ? removed.rows : 0;
  }
  notes.Count(table.name, added, removed);
}

}  // namespace

std::vector<Partition> PlanFilePlacement(TableContext& context, Publication& publication,
                                         const Table& table,
                                         const std::vector<WrittenPartition>& written) {
  for (const std::string_view log : kTableLogs) {
    if (table.kind != TableKind::kManaged && context.fs.Stat(JoinPath(table.location, log))) {
      RefuseTableLog(table, log);
    }
  }
  Table current = StartTableChanges(context, publication, table);
  if (table.kind == TableKind::kDirectory) {
    publication.notes().keeps_loose_files = true;
  }
  std::vector<Partition> results;
  std::vector<Partition> partitions(written.size());
  std::vector<Listing> listings(written.size());
  ParallelFor(written.size(), IoThreads(table.location), [&](std::size_t i) {
    const WrittenPartition& one = written[i];
    partitions[i] = one.is_defined
                        ? one.partition
                        : PartitionToWrite(context, current, one.partition.name, one.overwrite);
    listings[i] = context.fs.ListWithContents(partitions[i].location).value_or(Listing());
  });
  EmptyingPermits emptying(publication.rule(), current, written, partitions);
  for (std::size_t i = 0; i < written.size(); ++i) {
    const WrittenPartition& one = written[i];
    Partition& partition = partitions[i];
    Listing& entries = listings[i];
    publication.MakeDirectories(partition.location);
    NoteListing(publication.notes(), one, partition.location, entries);
    if (!CapabilitiesOf(table).keeps_versions && HoldsAcidDirectories(context.fs, entries)) {
      throw Error(ErrorCode::kInvalid,
                  partition.location +
                      " holds transactional files, which plain rows cannot join or replace",
                  "To take them over, set 'skep.adopt'='true' in the table's properties.");
    }
    const std::set<std::string> inner = InnerDirectories(partition, one);
    std::map<std::string, TakenNames> names;  // By directory.
    const std::string home = publication.HomeFor(PlaceIn(table, partition));
    Statistics statistics{.rows = 0};
    CountWrite(context.fs, publication.notes(), table, one, partition, entries);
    if (one.overwrite) {
      const std::optional<Permit> permit =
          std::ranges::any_of(entries, IsReplaceable) ? emptying.Allow(partition) : std::nullopt;
      if (permit) {
        DeleteContents(context.fs, publication, *permit, entries, home, inner);
      }
    } else {
      statistics = MeasureRemaining(context.fs, partition, std::move(entries), one.replaced,
                                    names[partition.location]);
      for (const std::string& directory : inner) {
        MeasureRemaining(context.fs, partition, context.fs.List(directory).value_or(Listing()),
                         one.replaced, names[directory]);
      }
      if (!one.replaced.empty()) {
        const Permit permit = emptying.Allow(partition).value();
        for (const std::string& path : one.replaced) {
          publication.Delete(permit, FileInfo{path}, home);
        }
      }
      if (statistics.bytes > 0 && one.replaced.empty() && IsTrue(table.properties, "immutable")) {
        throw Error(ErrorCode::kInvalid,
                    table.name.ToString() + " is immutable, and already has rows there",
                    "Use INSERT OVERWRITE.");
      }
    }
    if (statistics.bytes == 0) {
      (table.IsPartitioned() ? partition.properties : current.properties)
          .erase(std::string(kStaleBuckets));
    }
    for (const StagedFile& file : one.files) {
      const std::string directory = DirectoryOfFile(partition, file);
      publication.MakeDirectories(directory);
      publication.Move(file.path, JoinPath(directory, names[directory].TakeFree(file.name)));
      statistics += {1, file.bytes, file.rows};
    }
    partition.statistics = statistics;
    if (table.kind != TableKind::kDirectory) {
      publication.Change(RecordPartition(current, partition));
    }
    results.push_back(std::move(partition));
  }
  return results;
}

void PlanEmptying(TableContext& context, Publication& publication, const Table& table,
                  std::vector<Partition> partitions) {
  std::vector<WrittenPartition> emptied;
  emptied.reserve(partitions.size());
  for (Partition& partition : partitions) {
    emptied.push_back({std::move(partition), /*overwrite=*/true});
  }
  PlanFilePlacement(context, publication, table, emptied);
}

}  // namespace skep
