#include "table/acid/row_change_sink.h"

#include "base/transformed.h"
#include "format/losses.h"
#include "settings/resources.h"
#include "table/acid/acid_splits.h"
#include "table/file_formats.h"
#include "table/scan/hidden_values.h"

namespace skep {

// Other engines look for a delete only in the file that has its victim's bucket number.
void RowChangeSink::WriteDeletes(const std::string& partition, const ChangedRows& rows) {
  WrittenPartition written{.partition = PartitionToWrite(context_, table_, partition, false),
                           .version_directory = acid::FormatDirectoryName(
                               {acid::DirectoryKind::kDeleteDelta, write_, write_, 0}),
                           .deletes = true};
  std::optional<DeleteFileWriter> file;
  int file_bucket = 0;
  rows.ForEachDeleted([&](const acid::RowId& victim) {
    if (const int bucket = acid::DecodeBucket(victim.bucket); !file || bucket != file_bucket) {
      context_.cancellation.ThrowIfRequested();
      if (file) {
        written.files.push_back(file->Finish());
      }
      file_bucket = bucket;
      file.emplace(publication_, PlaceIn(table_, written.partition, written.version_directory),
                   SchemaFor(table_, *written.partition.storage, context_.settings), bucket);
    }
    file->Add({victim, write_});
  });
  if (file) {
    written.files.push_back(file->Finish());
    deletes_.push_back(std::move(written));
  }
}

std::vector<WrittenPartition> RowChangeSink::Finish() {
  for (const auto& [partition, rows] : router_.TakeChanged()) {
    WriteDeletes(partition, rows);
  }
  std::vector<WrittenPartition> written = inserts_->Finish();
  RefuseHiddenValues();
  std::ranges::move(deletes_, std::back_inserter(written));
  return written;
}

// An update copies the columns that it does not assign, and would lose what their types hide.
void RowChangeSink::RefuseHiddenValues() const {
  if (!assigned_ || deletes_.empty() || context_.settings.Flag(kLossyRewrites)) {
    return;
  }
  std::vector<std::shared_ptr<const Partition>> partitions =
      Transformed(deletes_, [&](const WrittenPartition& written) {
        return std::make_shared<const Partition>(written.partition);
      });
  const std::vector<FileSplit> files =
      ListAcidFiles(context_, table_, partitions, /*row_ids=*/false);
  HiddenValues hidden(context_, FileFormatOf(table_.storage),
                      SchemaFor(table_, table_.storage, context_.settings), nullptr, *assigned_);
  ParallelFor(files.size(), IoThreads(table_.location, ThreadCount(context_.settings)),
              [&](std::size_t i) { hidden.Refuse(files[i]); });
}

}  // namespace skep
