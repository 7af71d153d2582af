#include "table/iceberg/row_removal.h"

#include "base/transformed.h"
#include "settings/resources.h"
#include "table/iceberg/rebase.h"
#include "table/iceberg/rewrite.h"

namespace skep::iceberg {
namespace {

struct PartitionDeletes {
  const DataFile* sample = nullptr;  // One of its data files.
  std::map<std::string, Positions> by_path;
  StagedFile file;
};

std::vector<DataFile> WriteDeletes(TableContext& context, Publication& publication,
                                   const Version& version,
                                   std::map<std::string, PartitionDeletes>& by_partition) {
  DataFileWriters writers(context, version, Content::kPositionDeletes);
  std::vector<PartitionDeletes*> all;
  all.reserve(by_partition.size());
  for (auto& [key, deletes] : by_partition) {
    all.push_back(&deletes);
  }
  const auto directory_of = [&](const PartitionDeletes& deletes) {
    return DirectoryOf(version, deletes.sample->spec_id, deletes.sample->partition);
  };
  ParallelFor(all.size(), ThreadCount(context.settings), [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    StagedFile& file = all[i]->file = {.name = writers.NewName(), .rows = 0};
    const auto writer =
        writers.Start(publication.Create(PlaceOf(version, directory_of(*all[i])), file));
    WritePositions(all[i]->by_path, [&](const Batch& batch) {
      writer->Write(batch);
      *file.rows += static_cast<std::int64_t>(batch.rows);
    });
    file.bytes = writer->Close();
  });
  return Transformed(all, [&](const PartitionDeletes* deletes) {
    PlanMove(publication, deletes->file, directory_of(*deletes));
    return writers.Describe(deletes->file, directory_of(*deletes), deletes->sample->spec_id,
                            deletes->sample->partition);
  });
}

}  // namespace

RowRemoval RemoveRows(TableContext& context, Publication& publication, const Version& version,
                      const ChangedRows& rows, bool copies_on_write, DataSink& sink) {
  // By the places of the manifest and the file, which are the first two parts of ROW__ID.
  std::map<std::pair<std::size_t, std::int32_t>, Positions> by_file;
  rows.ForEachDeleted([&](const acid::RowId& id) {
    by_file[{static_cast<std::size_t>(id.write), id.bucket}].push_back(id.row);
  });
  RowRemoval removal;
  if (by_file.empty()) {
    return removal;
  }
  for (FileTask& task :
       PlanFiles(context, version, version.snapshot, {ScannedPredicate(version)}).tasks) {
    if (by_file.contains({task.manifest, task.ordinal})) {
      removal.touched.push_back(std::move(task));
    }
  }
  Check(removal.touched.size() == by_file.size(),
        "changed rows lie in the files that were scanned");
  DeleteCache earlier(context, version, nullptr);
  std::vector<FileToRewrite> rewrites;
  std::map<std::string, PartitionDeletes> by_partition;
  for (const FileTask& task : removal.touched) {
    Positions& positions = by_file.at({task.manifest, task.ordinal});
    std::int64_t gone = std::ssize(positions);
    std::int64_t at_most = gone;
    for (const DeletePtr& deletes : task.position_deletes) {
      at_most += deletes->file.rows;
    }
    if (at_most >= task.file.rows) {
      gone += std::ssize(Merged(earlier.PositionsOf(task)));
    }
    if (gone == task.file.rows || copies_on_write) {
      removal.dropped.insert(task.file.path);
    }
    if (gone != task.file.rows && copies_on_write) {
      rewrites.push_back({&task, std::make_shared<const Positions>(std::move(positions))});
    } else if (gone != task.file.rows) {
      PartitionDeletes& deletes = by_partition[PartitionKeyOf(version, task.file)];
      deletes.sample = &task.file;
      deletes.by_path[task.file.path] = std::move(positions);
    }
  }
  publication.KeepEncryptionOf(ListingOf(version, rewrites));
  CopyLiveRows(context, version, rewrites, sink);
  removal.delete_files = WriteDeletes(context, publication, version, by_partition);
  return removal;
}

}  // namespace skep::iceberg
