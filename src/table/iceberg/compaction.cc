#include "table/iceberg/compaction.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/strings.h"
#include "table/commit/locking.h"
#include "table/iceberg/data_sink.h"
#include "table/iceberg/rebase.h"
#include "table/iceberg/rewrite.h"
#include "table/upkeep_thresholds.h"

namespace skep::iceberg {
namespace {

using Tasks = std::vector<const FileTask*>;

std::map<std::string, Tasks> ByPartition(const Version& version, const FilePlan& plan) {
  std::map<std::string, Tasks> partitions;
  for (const FileTask& task : plan.tasks) {
    partitions[PartitionKeyOf(version, task.file)].push_back(&task);
  }
  return partitions;
}

bool IsSmall(const FileTask& task, std::int64_t target_size) {
  return task.file.size < target_size / 4 * 3;
}

// A file that is larger than all the smaller ones together is left, so that a row is rewritten
// only as often as its file doubles.
Tasks FilesToMerge(Tasks tasks, std::int64_t target_size) {
  std::vector<std::int64_t> sizes;
  for (const FileTask* task : tasks) {
    if (IsSmall(*task, target_size)) {
      sizes.push_back(task->file.size);
    }
  }
  std::ranges::sort(sizes);
  // Below this, leaving one out would save nothing that matters.
  constexpr std::int64_t kSlack = 64 << 10;
  std::int64_t total = std::reduce(sizes.begin(), sizes.end());
  for (; !sizes.empty() && sizes.back() > total - sizes.back() + kSlack; sizes.pop_back()) {
    total -= sizes.back();
  }
  std::erase_if(tasks, [&](const FileTask* task) {
    return sizes.size() < 2 || task->file.size > sizes.back();
  });
  return tasks;
}

Tasks FilesToRewrite(Tasks tasks, const Version& version, std::int64_t target_size) {
  const auto must_go = [&](const FileTask* task) {
    return task->HasDeletes() || task->file.spec_id != version.metadata->spec_id;
  };
  std::erase_if(
      tasks, [&](const FileTask* task) { return !must_go(task) && !IsSmall(*task, target_size); });
  return tasks.size() > 1 || std::ranges::any_of(tasks, must_go) ? tasks : Tasks();
}

// Those that no file needs once these are gone.
std::set<std::string> ObsoleteDeletes(const FilePlan& plan,
                                      const std::set<std::string>& rewritten) {
  std::set<std::string> obsolete;
  for (const DeletePtr& deletes : plan.deletes) {
    obsolete.insert(deletes->file.path);
  }
  for (const FileTask& task : plan.tasks) {
    for (const DeletePtr& deletes :
         rewritten.contains(task.file.path) ? std::vector<DeletePtr>() : task.AllDeletes()) {
      obsolete.erase(deletes->file.path);
    }
  }
  return obsolete;
}

// A few partitions at a time, so that little has to wait in the writer's spool.
std::vector<DataFile> WriteAgain(TableContext& context, Publication& publication,
                                 const Table& table, std::span<const FileToRewrite> files) {
  constexpr std::int64_t kBytesAtOnce = 32 << 20;
  const Version& version = VersionOf(table);
  publication.KeepEncryptionOf(ListingOf(version, files));
  // Rows of older specs may go to any partition.
  const bool is_one_pass = std::ranges::any_of(files, [&](const FileToRewrite& one) {
    return one.task->file.spec_id != version.metadata->spec_id;
  });
  std::vector<DataFile> written;
  while (!files.empty()) {
    std::size_t count = 0;
    for (std::int64_t bytes = 0;
         count < files.size() &&
         (is_one_pass || bytes < kBytesAtOnce ||
          files[count].task->file.partition == files[count - 1].task->file.partition);) {
      bytes += files[count++].task->file.size;
    }
    DataSink sink(context, publication, table);
    CopyLiveRows(context, version, files.first(count), sink);
    std::ranges::move(sink.Finish(), std::back_inserter(written));
    files = files.subspan(count);
  }
  return written;
}

}  // namespace

Ailments FindAilments(TableContext& context, const Version& version) {
  const std::int64_t target_size = TargetSize(version, context.settings);
  const FilePlan plan = PlanFiles(context, version, version.snapshot);
  Ailments found{.files = std::ssize(plan.tasks), .delete_files = std::ssize(plan.deletes)};
  for (const auto& [key, tasks] : ByPartition(version, plan)) {
    const auto small = std::ranges::count_if(
        tasks, [&](const FileTask* task) { return IsSmall(*task, target_size); });
    found.small_files += small > 1 ? small : 0;
    found.most_small_files =
        std::max(found.most_small_files, std::ssize(FilesToMerge(tasks, target_size)));
  }
  for (const FileTask& task : plan.tasks) {
    found.rows += task.file.rows;
    found.files_of_old_specs += task.file.spec_id != version.metadata->spec_id ? 1 : 0;
    found.most_delete_files = std::max(found.most_delete_files, std::ssize(task.AllDeletes()));
  }
  for (const DeletePtr& deletes : plan.deletes) {
    found.deleted_rows += deletes->file.rows;
    found.equality_delete_files += deletes->file.content == Content::kEqualityDeletes ? 1 : 0;
  }
  return found;
}

std::optional<CompactionKind> NeededCompaction(TableContext& context, const Table& table) {
  // Fewer cost a scan less than a snapshot costs the table.
  constexpr std::int64_t kLeastDeletedRows = 100'000;
  const Version& version = VersionOf(table);
  // Skep would not keep a sort order.
  if (version.snapshot == nullptr || version.metadata->format_version != kWrittenVersion ||
      !version.metadata->sorted_by.empty()) {
    return std::nullopt;
  }
  const double most_files =
      CompactionThreshold(context.settings, table, "hive.compactor.delta.num.threshold");
  const double most_deleted =
      CompactionThreshold(context.settings, table, "hive.compactor.delta.pct.threshold");
  const Ailments found = FindAilments(context, version);
  if (static_cast<double>(found.most_delete_files) > most_files ||
      (found.deleted_rows >= kLeastDeletedRows &&
       static_cast<double>(found.deleted_rows) > most_deleted * static_cast<double>(found.rows))) {
    return CompactionKind::kMajor;
  }
  return static_cast<double>(found.most_small_files) > most_files
             ? std::optional(CompactionKind::kMinor)
             : std::nullopt;
}

std::string PlanCompaction(TableContext& context, Publication& publication, const Table& table,
                           CompactionKind kind,
                           const std::function<bool(const DataFile&)>& is_wanted) {
  CheckMayWrite(table);
  const Version& version = VersionOf(table);
  const std::int64_t target_size = TargetSize(version, context.settings);
  const FilePlan plan = PlanFiles(context, version, version.snapshot);
  std::vector<FileToRewrite> files;
  std::set<std::string> replaced;
  for (auto& [key, tasks] : ByPartition(version, plan)) {
    std::erase_if(tasks, [&](const FileTask* task) { return !is_wanted(task->file); });
    for (const FileTask* task : kind == CompactionKind::kMajor
                                    ? FilesToRewrite(tasks, version, target_size)
                                    : FilesToMerge(tasks, target_size)) {
      files.push_back({task});
      replaced.insert(task->file.path);
    }
  }
  const std::set<std::string> obsolete = ObsoleteDeletes(plan, replaced);
  if (files.empty() && obsolete.empty()) {
    return "Nothing was rewritten: there are no small files to merge or deletes to apply.";
  }
  // The rows keep their age, so that equality deletes which arrive meanwhile still apply to them.
  FileChanges changes{"replace", WriteAgain(context, publication, table, files),
                      version.snapshot->sequence};
  const std::string outcome = fmt::format(
      "{} and {} became {}.", Counted(std::ssize(files), "data file"),
      Counted(std::ssize(obsolete), "delete file"), Counted(std::ssize(changes.added), "file"));
  AcquireLock(context, {LockMode::kPublish, table.name});
  MetadataCommit commit(context, publication, table);
  const Rebase rebase(context, version, commit.version(), std::nullopt);
  rebase.RequireNoRollback();
  for (const FileToRewrite& file : files) {
    rebase.RequireUnchanged(*file.task, /*allow_new_equality_deletes=*/true);
  }
  changes.RemoveIf(rebase.plan(), [&](const DataFile& file) {
    return replaced.contains(file.path) || obsolete.contains(file.path);
  });
  commit.AddSnapshot(version.branch, std::move(changes));
  commit.Plan();
  return outcome;
}

}  // namespace skep::iceberg
