// The files to merge are read and written again in their partition's own format and buckets, and
// retired in the commit that adds the new ones. Text is copied line by line where it can be.

#include "session/concatenate.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/bucket_filter.h"
#include "layout/file_names.h"
#include "layout/partition_name.h"
#include "layout/skew_directories.h"
#include "layout/storage_formats.h"
#include "plan/partition_spec.h"
#include "session/commands.h"
#include "session/table_definition.h"
#include "session/writing.h"
#include "table/merging.h"
#include "table/partitions.h"

namespace skep {
namespace {

void CheckMayConcatenate(const Table& table, const ast::PartitionSpec& spec) {
  RequireTable(table, "concatenate");
  const std::string name = table.name.ToString();
  // The table was looked at before it was locked.
  if (IsTransactional(table)) {
    throw Error(ErrorCode::kInvalid, name + " has just become transactional",
                "Run the statement again.");
  }
  if (!OwnsFiles(table)) {
    throw Error(ErrorCode::kInvalid, fmt::format("cannot concatenate {}, which is external", name),
                "Rewrite it with INSERT OVERWRITE, if its files are yours to replace.");
  }
  if (table.IsPartitioned() && spec.empty()) {
    throw Error(ErrorCode::kPartitionRequired, "CONCATENATE needs a PARTITION clause for " + name,
                fmt::format("PARTITION ({}), with no value, stands for them all.",
                            table.partition_columns[0].name));
  }
}

bool AreInTheirBuckets(const Table& table, const Partition& partition, const Listing& files) {
  const int count = partition.storage->bucketing.count;
  return count == 0 || (!HasStaleBuckets(table, partition) &&
                        std::ranges::all_of(files, [&](const FileInfo& file) {
                          return BucketOfFile(BaseName(file.path)).value_or(count) < count;
                        }));
}

// The files of each bucket that has several; or all, if they are not known to be in their buckets.
Listing BucketFilesToMerge(const Table& table, const Partition& partition, Listing files) {
  if (!AreInTheirBuckets(table, partition, files)) {
    return files;
  }
  std::map<int, int> files_in_bucket;
  for (const FileInfo& file : files) {
    ++files_in_bucket[BucketOfFile(BaseName(file.path)).value()];
  }
  std::erase_if(files, [&](const FileInfo& file) {
    return files_in_bucket[BucketOfFile(BaseName(file.path)).value()] == 1;
  });
  return files;
}

Listing FilesToMerge(Statement& statement, const Table& table, const Partition& partition) {
  Listing files = ListDataFiles(statement.fs, partition.location).value_or(Listing());
  if (partition.storage->bucketing.count > 0) {
    return BucketFilesToMerge(table, partition, std::move(files));
  }
  const std::int64_t target = statement.session.settings.Number("skep.write.target.file.size");
  std::erase_if(files, [&](const FileInfo& file) { return file.size > target / 2; });
  return files.size() > 1 ? files : Listing();
}

// Whether no value has to be looked at to place or order the rows.
bool CanJoinLines(const Table& table, const Partition& partition, const Listing& files) {
  return FormatOf(*partition.storage) == FileFormat::kText &&
         partition.storage->bucketing.sorted_by.empty() && !HasSkewDirectories(table) &&
         AreInTheirBuckets(table, partition, files);
}

void JoinLines(Statement& statement, Writing& writing, const Table& table,
               const Partition& partition, const Listing& files) {
  const bool has_buckets = partition.storage->bucketing.count > 0;
  std::map<int, Listing> by_bucket;
  for (const FileInfo& file : files) {
    by_bucket[has_buckets ? BucketOfFile(BaseName(file.path)).value() : 0].push_back(file);
  }
  writing.publication().KeepEncryptionOf(files);
  WrittenPartition written{partition};
  for (const auto& [bucket, own] : by_bucket) {
    std::ranges::move(MergePlainFiles(statement.tables, writing.publication(), table, partition,
                                      PlaceIn(table, partition), bucket, own),
                      std::back_inserter(written.files));
  }
  writing.Add(table, std::move(written));
}

}  // namespace

void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::Concatenate& /*concatenate*/) {
  if (IsTransactional(statement.GetTable(alter.name))) {
    return Alter(statement, alter, ast::alter::Compact{.kind = "major", .wait = true});
  }
  const Table table = statement.LockTable(alter.name, [&](const Table& found) {
    CheckMayConcatenate(found, alter.partition);
    return WriterLocks(found, plan::SpecPrefix(statement.planning, found, alter.partition),
                       /*overwrite=*/true);
  });
  Writing writing(statement);
  bool any = false;
  for (const Partition& partition : NamedPartitions(statement, table, alter.partition)) {
    const Listing files = FilesToMerge(statement, table, partition);
    if (!files.empty()) {
      any = true;
      if (CanJoinLines(table, partition, files)) {
        JoinLines(statement, writing, table, partition, files);
      } else {
        writing.Rewrite({.table = table, .static_values = PartitionTexts(partition.name)}, files,
                        *partition.storage);
      }
      writing.Replace(table, partition, files);
    }
  }
  if (any) {
    writing.Commit();
  } else {
    statement.Note("There are no small files to merge.");
  }
}

}  // namespace skep
