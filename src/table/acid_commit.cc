#include "table/acid_commit.h"

#include <map>

#include <fmt/format.h>

#include "fs/paths.h"
#include "fs/trees.h"
#include "settings/resources.h"
#include "table/acid_writers.h"
#include "table/adoption.h"

namespace skep {
namespace {

using acid::DirectoryKind;

void CheckConflicts(TableContext& context, const Table& table,
                    const std::vector<std::string>& updated) {
  if (const auto partition = context.transaction.FindConflict(table.id, updated)) {
    throw Error(ErrorCode::kWriteConflict,
                fmt::format("write conflict on {}: another statement changed rows there first",
                            Lock{{}, table.name, *partition}.Describe()),
                "This statement changed nothing. Run it again.");
  }
}

// A transactional partition's row count is that of its live rows.
void Account(std::optional<Statistics>& total, const StagedDirectory& directory) {
  Statistics added = directory.contents;
  if (directory.name.kind == DirectoryKind::kBase) {
    total = added;
  } else if (total) {
    if (directory.name.kind == DirectoryKind::kDeleteDelta) {
      added.rows = -added.rows.value();
    }
    *total += added;
  }
}

Partition PartitionAsItIs(TableContext& context, const Table& table,
                          const StagedDirectory& directory) {
  Partition found = PartitionToWrite(context, table, directory.partition.name,
                                     directory.name.kind == DirectoryKind::kBase);
  if (!found.statistics && !context.fs.Stat(found.location)) {
    found.statistics = {.rows = 0};
  } else if (!FindPartitionOrTable(context.catalog, table, found.name) &&
             !FindAcidDirectories(context.fs, found.location).empty()) {
    throw StrangeWrites(table, found.location);
  }
  return found;
}

// A new base deletes nothing yet, but it hides the old rows from all who read the directory.
void CheckMayReplace(TableContext& context, DeletionRule& rule, const Table& table,
                     const Partition& partition) {
  const Ruling ruling = rule.Judge(partition.location, Extent::kContents,
                                   Owner::OfPartitions(table, {partition.name}));
  if (!ruling.permit &&
      !ListDataFiles(context.fs, partition.location).value_or(Listing()).empty()) {
    ruling.Require("replace the rows of " + Lock{{}, table.name, partition.name}.Describe());
  }
}

}  // namespace

std::vector<StagedDirectory> StageAcidWrite(Publication& publication, const Table& table,
                                            acid::WriteId write,
                                            const std::vector<WrittenPartition>& written) {
  constexpr std::size_t kThreads = 8;  // They mostly wait for the disk.
  std::vector<StagedDirectory> directories(written.size());
  ParallelFor(written.size(), kThreads, [&](std::size_t i) {
    const WrittenPartition& one = written[i];
    StagedDirectory& directory = directories[i];
    directory = {one.partition,
                 DirectoryOfWrite(one.task_write != 0 ? one.task_write : write, one.statement,
                                  one.overwrite, one.deletes),
                 "",
                 {.rows = 0}};
    for (const StagedFile& file : one.files) {
      directory.contents += {1, file.bytes, file.rows};
    }
    if (one.overwrite || !one.files.empty()) {
      directory.path = StageDirectory(publication, table,
                                      PlaceIn(table, one.partition, directory.name), one.files);
    }
  });
  return directories;
}

std::vector<Partition> PlanAcidWrite(TableContext& context, Publication& publication,
                                     const Table& table, acid::WriteId write,
                                     const std::vector<StagedDirectory>& directories) {
  CommitWrite commit{table.name, write};
  for (const StagedDirectory& directory : directories) {
    if (directory.name.kind == DirectoryKind::kDeleteDelta) {
      commit.updated.push_back(directory.partition.name);
    }
  }
  CheckConflicts(context, table, commit.updated);

  const Table current = StartTableChanges(context, publication, table);
  std::vector<Partition> found(directories.size());
  ParallelFor(directories.size(), IoThreads(table.location),
              [&](std::size_t i) { found[i] = PartitionAsItIs(context, current, directories[i]); });
  std::map<std::string, Partition> partitions;
  for (std::size_t i = 0; i < directories.size(); ++i) {
    const StagedDirectory& directory = directories[i];
    Partition& partition = partitions.try_emplace(found[i].name, found[i]).first->second;
    if (directory.name.kind == DirectoryKind::kBase) {
      CheckMayReplace(context, publication.rule(), current, partition);
    }
    publication.MakeDirectories(partition.location);
    if (!directory.path.empty()) {
      publication.Move(directory.path,
                       JoinPath(partition.location, acid::FormatDirectoryName(directory.name)));
    }
    Account(partition.statistics, directory);
  }
  std::vector<Partition> results;
  for (auto& [name, partition] : partitions) {
    publication.Change(RecordPartition(current, partition));
    results.push_back(std::move(partition));
  }
  publication.Change(std::move(commit));
  return results;
}

}  // namespace skep
