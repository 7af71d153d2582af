#include "table/acid/delta_merging.h"

#include <algorithm>
#include <queue>

#include "base/transformed.h"
#include "format/losses.h"
#include "format/orc/orc_files.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/file_names.h"
#include "layout/storage_formats.h"
#include "model/declared_format.h"
#include "settings/refused_settings.h"
#include "settings/resources.h"
#include "table/acid/acid_scan.h"
#include "table/acid/acid_splits.h"
#include "table/acid/acid_writers.h"
#include "table/file_formats.h"
#include "table/scan/hidden_values.h"
#include "table/scan/scan_threads.h"
#include "table/scan/split_files.h"
#include "table/write/file_merging.h"

namespace skep {
namespace {

using Splits = std::vector<FileSplit>;

// Each piece becomes whole stripes, on one thread.
constexpr std::int64_t kPieceBytes = std::int64_t{16} << 20;
// A smaller file is not worth a second look at its footer.
constexpr std::int64_t kSmallestCopied = 64 << 10;

// Cuts large files and joins small ones.
std::vector<Splits> CutIntoPieces(const std::vector<const AcidFile*>& files) {
  std::vector<Splits> pieces;
  std::int64_t room = 0;
  for (const AcidFile* file : files) {
    const FileInfo& info = file->file;
    const FileSplit whole = FilteredSplit(*file);
    for (std::int64_t offset = 0; offset < info.size; offset += kPieceBytes) {
      if (room <= 0) {
        pieces.emplace_back();
        room = kPieceBytes;
      }
      const ByteRange range{offset, std::min(kPieceBytes, info.size - offset)};
      pieces.back().emplace_back(whole).range = range;
      room -= range.length;
    }
  }
  return pieces;
}

// The directories that a snapshot reads cover rising ranges of write ids, so laying a bucket's
// files end to end keeps its row ids in order. The writer checks that. Returns the size.
std::int64_t MergeEvents(TableContext& context, SplitFiles& inputs, AcidScan& scan,
                         const FileSchema& schema, std::unique_ptr<OutputFile> output,
                         const std::vector<const AcidFile*>& files, std::size_t threads) {
  std::vector<Type> types = FieldTypes(schema.columns);
  std::ranges::copy(RowFilter::IdTypes(), std::back_inserter(types));
  const std::vector<Splits> pieces = CutIntoPieces(files);
  const auto writer = CreateOrcEventWriter(std::move(output), schema);
  writer->WritePieces(
      pieces.size(), threads, [&](std::size_t number, OrcEventWriter::Piece& piece) {
        for (const FileSplit& split : pieces[number]) {
          context.cancellation.ThrowIfRequested();
          std::unique_ptr<InputFile> file = inputs.OpenSplit(split);
          if (split.file_size >= kSmallestCopied && scan.KeepsEveryEvent(split, *file) &&
              piece.Copy(*file, split.range)) {
            continue;
          }
          ForEachBatch(context, *scan.Open(split, std::move(file)), types, [&](Batch batch) {
            std::ranges::rotate(batch.columns, batch.columns.begin() + std::ssize(schema.columns));
            batch.columns.insert(batch.columns.begin(), OperationColumn(kInsertOperation));
            piece.Write(batch);
          });
        }
      });
  const std::int64_t size = writer->Close();
  CheckWrittenValues(*writer, context.settings, context.warnings);
  return size;
}

// A delete file, read far enough ahead that the usual small one is closed at once.
class DeleteSource {
 public:
  DeleteSource(ReadAhead& files, const FileInfo& file, const acid::Snapshot& snapshot)
      : reader_(std::make_unique<DeleteReader>(files, file, snapshot)) {
    Refill();
  }

  bool empty() const { return next_ == events_.size(); }
  const DeleteEvent& front() const { return events_[next_]; }

  void Pop() {
    if (++next_ == events_.size()) {
      Refill();
    }
  }

 private:
  void Refill() {
    events_.clear();
    next_ = 0;
    while (reader_ && events_.size() < 4 * kBatchRows) {
      if (!reader_->Read(events_)) {
        reader_.reset();
      }
    }
  }

  std::unique_ptr<DeleteReader> reader_;
  std::vector<DeleteEvent> events_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<StagedFile> MergeRows(TableContext& context, Publication& publication,
                                  const Table& table, const Partition& partition,
                                  const FilePlace& place, const std::vector<AcidFile>& files) {
  const bool keeps_buckets = IsFullAcid(table) || partition.storage->bucketing.count > 0;
  std::map<int, std::vector<const AcidFile*>> by_bucket;
  for (const AcidFile& file : files) {
    by_bucket[keeps_buckets ? file.bucket : 0].push_back(&file);
  }
  const std::vector<std::pair<int, std::vector<const AcidFile*>>> buckets(by_bucket.begin(),
                                                                          by_bucket.end());
  const std::size_t threads = ScanThreads(context.settings, FieldTypes(table.storage.columns));
  const FileSchema schema = SchemaFor(table, table.storage, context.settings);
  RefuseEncryptedWrite(table.name.ToString(), schema.properties);
  if (IsFullAcid(table) && !context.settings.Flag(kLossyRewrites)) {
    HiddenValues hidden(context, FileFormat::kOrc, schema, nullptr);
    ParallelFor(files.size(), IoThreads(partition.location, threads), [&](std::size_t i) {
      if (files[i].file.size > 0) {
        hidden.Refuse(FilteredSplit(files[i]));
      }
    });
  }
  SplitFiles inputs(context);
  const auto scan =
      std::make_shared<AcidScan>(context, inputs, ReadEverything(schema), /*with_ids=*/true);
  for (std::size_t i = 0; IsFullAcid(table) && i < buckets.size(); ++i) {
    for (const Splits& piece : CutIntoPieces(buckets[i].second)) {
      inputs.ExpectSplits(piece, std::bind_front(&AcidScan::PlanReads, scan));
    }
  }
  std::vector<std::vector<StagedFile>> merged(buckets.size());
  // Buckets differ in size, so unless they are many, each gets all the threads in turn.
  const bool many = buckets.size() >= 4 * threads;
  ParallelFor(buckets.size(), many ? threads : 1, [&](std::size_t i) {
    const auto& [bucket, own] = buckets[i];
    if (IsFullAcid(table)) {
      StagedFile& file = merged[i].emplace_back(StagedFile{.name = acid::EventFileName(bucket)});
      file.bytes = MergeEvents(context, inputs, *scan, schema, publication.Create(place, file), own,
                               many ? 1 : threads);
    } else {
      const Listing plain = Transformed(own, &AcidFile::file);
      merged[i] = MergeFiles(context, publication, table, partition, place, bucket, plain);
    }
  });
  std::vector<StagedFile> all;
  for (std::vector<StagedFile>& some : merged) {
    std::ranges::move(some, std::back_inserter(all));
  }
  return all;
}

std::vector<StagedFile> MergeDeletes(TableContext& context, Publication& publication,
                                     const Table& table, const FilePlace& place,
                                     const AcidView& view) {
  std::map<int, Listing> by_bucket;
  for (const FileInfo& file : view.delete_files) {
    by_bucket[BucketOfFile(BaseName(file.path)).value_or(0)].push_back(file);
  }
  const auto later = [](const DeleteSource* left, const DeleteSource* right) {
    return std::tie(right->front().victim, left->front().write) <
           std::tie(left->front().victim, right->front().write);
  };
  SplitFiles ahead(context);
  for (const auto& [bucket, files] : by_bucket) {
    std::ranges::for_each(files, [&](const FileInfo& file) { ahead.ExpectWhole(file); });
  }
  std::vector<StagedFile> merged;
  for (const auto& [bucket, files] : by_bucket) {
    std::deque<DeleteSource> sources;
    std::priority_queue<DeleteSource*, std::vector<DeleteSource*>, decltype(later)> heap;
    for (const FileInfo& file : files) {
      context.cancellation.ThrowIfRequested();
      if (DeleteSource& source = sources.emplace_back(ahead, file, view.snapshot);
          !source.empty()) {
        heap.push(&source);
      }
    }
    DeleteFileWriter writer(publication, place, SchemaFor(table, table.storage, context.settings),
                            bucket);
    while (!heap.empty()) {
      DeleteSource* source = heap.top();
      heap.pop();
      writer.Add(source->front());
      source->Pop();
      if (!source->empty()) {
        heap.push(source);
      }
    }
    merged.push_back(writer.Finish());
  }
  return merged;
}

}  // namespace skep
