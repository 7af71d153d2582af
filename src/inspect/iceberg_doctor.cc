// The doctor's rules for Iceberg tables.

#include <map>

#include <fmt/format.h>

#include "base/process.h"
#include "base/strings.h"
#include "base/transformed.h"
#include "format/iceberg/history.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "inspect/doctor.h"
#include "inspect/histogram.h"
#include "inspect/verification.h"
#include "model/capabilities.h"
#include "table/file_formats.h"
#include "table/iceberg/cleaning.h"
#include "table/iceberg/compaction.h"
#include "table/iceberg/file_tasks.h"

namespace skep {
namespace iceberg {
namespace {

constexpr std::int64_t kMostSpareFiles = 3;
constexpr std::int64_t kManyDeleteFiles = 10;
constexpr std::int64_t kDeletedShare = 10;  // One row in so many.

class Examination {
 public:
  Examination(TableContext& context, const Table& table)
      : context_(context),
        table_(table),
        version_(VersionOf(table)),
        report_{.table = table.name.ToString()} {}

  TableReport Run(const DoctorOptions& options, const AskTable& ask) && {
    try {
      plan_ = PlanFiles(context_, version_, version_.snapshot);
      Measure();
      CheckFiles();
      CheckSnapshots();
      CheckOrphans();
      // On an object store it would cost a request for each file.
      if ((options.verify || !IsObjectPath(table_.location)) && AreFilesThere() && options.verify) {
        Verify(ask);
      }
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) {
        throw;
      }
      report_.findings.push_back(Unreadable(error.what()));
    }
    return std::move(report_);
  }

 private:
  // `action` follows ALTER TABLE and the name.
  void Find(std::string kind, std::string message, std::string_view action) {
    Diagnosis& finding = report_.findings.emplace_back(std::move(kind), std::move(message));
    if (CapabilitiesOf(table_).accepts_writes &&
        version_.metadata->format_version == kWrittenVersion && !action.empty()) {
      finding.statements = {fmt::format("ALTER TABLE {} {}", QuotedName(table_), action)};
    }
  }

  void Measure() {
    std::map<std::string, std::int64_t> by_partition;
    std::vector<std::int64_t> sizes;
    for (const FileTask& task : plan_.tasks) {
      report_.bytes += sizes.emplace_back(task.file.size);
      if (!task.file.partition.empty()) {
        by_partition[PartitionKeyOf(version_, task.file)] += task.file.size;
      }
    }
    report_.files = std::ssize(sizes);
    report_.file_sizes = Histogram(sizes);
    report_.partitions = std::ssize(by_partition);
    report_.partition_sizes =
        Histogram(Transformed(by_partition, [](const auto& one) { return one.second; }));
  }

  void CheckFiles() {
    const Ailments found = FindAilments(context_, version_);
    if (found.most_small_files > kMostSpareFiles) {
      Find("small_files",
           fmt::format("There are {} that could be merged.",
                       Counted(found.small_files, "small file")),
           "COMPACT 'minor'");
    }
    if (found.equality_delete_files > 0) {
      Find("equality_deletes",
           fmt::format("Every read must test its rows against {}, which pyiceberg cannot read.",
                       Counted(found.equality_delete_files, "equality delete file")),
           "COMPACT 'major'");
    } else if (found.most_delete_files >= kManyDeleteFiles ||
               found.deleted_rows * kDeletedShare > found.rows) {
      Find("piled_up_deletes",
           fmt::format("Every read must apply {}, which take out {} of {}.",
                       Counted(found.delete_files, "delete file"), found.deleted_rows,
                       Counted(found.rows, "row")),
           "COMPACT 'major'");
    }
    if (found.files_of_old_specs > 0) {
      Find("old_partition_spec",
           fmt::format("An earlier partition spec still lays out {}.",
                       Counted(found.files_of_old_specs, "file")),
           "COMPACT 'major'");
    }
  }

  void CheckSnapshots() {
    Metadata pruned = *version_.metadata;
    ExpireSnapshots(pruned, {});
    if (const auto old = std::ssize(version_.metadata->snapshots) - std::ssize(pruned.snapshots);
        old > 0) {
      Find("old_snapshots",
           fmt::format("It keeps {} past the table's retention, and any files that only they use.",
                       Counted(old, "snapshot")),
           "EXECUTE EXPIRE_SNAPSHOTS");
    }
  }

  void CheckOrphans() {
    const Listing orphans = FindOrphans(context_, version_, NowMillis() - kUsualOrphanAge);
    if (!orphans.empty()) {
      Find("orphan_files",
           fmt::format("No snapshot uses {}, such as {}.", Counted(std::ssize(orphans), "file"),
                       orphans[0].path),
           "EXECUTE DELETE ORPHAN-FILES");
    }
  }

  std::vector<const DataFile*> LiveFiles() const {
    std::vector<const DataFile*> files =
        Transformed(plan_.tasks, [](const FileTask& one) { return &one.file; });
    for (const DeletePtr& one : plan_.deletes) {
      files.push_back(&one->file);
    }
    return files;
  }

  bool AreFilesThere() {
    const std::vector<const DataFile*> files = LiveFiles();
    std::vector<std::string> paths = Transformed(
        files, [&](const DataFile* file) { return version_.paths.Resolve(file->path); });
    ForEachPath(paths, [&](std::size_t i) {
      if (const std::optional<FileInfo> found = context_.fs.Stat(paths[i]);
          found && found->size == files[i]->size) {
        paths[i].clear();
      }
    });
    std::erase(paths, "");
    if (!paths.empty()) {
      Find("missing_files",
           fmt::format("The current snapshot needs {} that cannot be found as they were written, "
                       "such as {}. Restore "
                       "them, or roll back to a snapshot without them.",
                       Counted(std::ssize(paths), "file"), paths[0]),
           "");
    }
    return paths.empty();
  }

  void Verify(const AskTable& ask) {
    std::vector<FileToVerify> files;
    for (const DataFile* file : LiveFiles()) {
      if (!EqualsIgnoreCase(file->format, "puffin")) {  // Its vectors are checked as they are read.
        files.push_back(
            {&DriverFor(FormatNamed(file->format)), version_.paths.Resolve(file->path)});
      }
    }
    VerifyTable(context_, table_, files, ask, report_);
  }

  TableContext& context_;
  const Table& table_;
  const Version& version_;
  TableReport report_;
  FilePlan plan_;
};

}  // namespace
}  // namespace iceberg

TableReport ExamineIceberg(TableContext& context, const Table& table, const DoctorOptions& options,
                           const AskTable& ask) {
  return iceberg::Examination(context, table).Run(options, ask);
}

}  // namespace skep
