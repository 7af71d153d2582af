#include "table/acid/acid_writers.h"

#include <mutex>
#include <numeric>

#include "format/orc/orc_files.h"
#include "model/declared_format.h"

namespace skep {
namespace {

constexpr std::array<std::uint32_t, kBatchRows> kFirstSlot = {};

template <class T>
ColumnView ColumnOf(const T* values) {
  return {.type = sizeof(T) == 4 ? TypeKind::kInt : TypeKind::kBigInt,
          .data = reinterpret_cast<const std::byte*>(values)};
}

template <class T>
ColumnView Repeated(const T& value) {
  ColumnView view = ColumnOf(&value);
  view.selection = kFirstSlot.data();
  view.constant = true;
  return view;
}

class InsertWriter final : public FileWriter {
 public:
  InsertWriter(std::unique_ptr<FileWriter> events, acid::WriteId write, std::int32_t bucket)
      : events_(std::move(events)), write_(Number(write)), bucket_(bucket) {}

  void Write(const Batch& batch) override {
    const std::scoped_lock lock(mutex_);
    numbers_.resize(batch.rows);
    std::iota(numbers_.begin(), numbers_.end(), next_row_);
    next_row_ += std::ssize(numbers_);
    Batch events{batch.rows,
                 {OperationColumn(kInsertOperation), Repeated(write_), Repeated(bucket_),
                  ColumnOf(numbers_.data()), Repeated(write_)}};
    events.columns.insert(events.columns.end(), batch.columns.begin(), batch.columns.end());
    events_->Write(events);
  }

  std::int64_t EstimatedSize() const override { return events_->EstimatedSize(); }
  std::int64_t Close() override { return events_->Close(); }
  void Report(Warnings& warnings) const override { events_->Report(warnings); }

 private:
  const std::unique_ptr<FileWriter> events_;
  const std::int64_t write_;
  const std::int32_t bucket_;
  std::mutex mutex_;
  std::int64_t next_row_ = 0;
  std::vector<std::int64_t> numbers_;
};

}  // namespace

std::unique_ptr<FileWriter> CreateInsertWriter(std::unique_ptr<OutputFile> file,
                                               const FileSchema& schema, acid::WriteId write,
                                               std::int32_t bucket_property) {
  return std::make_unique<InsertWriter>(CreateOrcEventWriter(std::move(file), schema), write,
                                        bucket_property);
}

ColumnView OperationColumn(std::int32_t operation) {
  return Repeated(operation == kInsertOperation ? kInsertOperation : kDeleteOperation);
}

DeleteFileWriter::DeleteFileWriter(Publication& publication, const FilePlace& place,
                                   const FileSchema& schema, int bucket)
    : file_{.name = acid::EventFileName(bucket), .rows = 0},
      writer_(CreateOrcEventWriter(publication.Create(place, file_), schema)) {}

void DeleteFileWriter::Add(const DeleteEvent& event) {
  writes_.push_back(Number(event.victim.write));
  buckets_.push_back(event.victim.bucket);
  rows_.push_back(event.victim.row);
  deleters_.push_back(Number(event.write));
  if (rows_.size() == kBatchRows) {
    Flush();
  }
}

void DeleteFileWriter::Flush() {
  writer_->Write({rows_.size(),
                  {OperationColumn(kDeleteOperation), ColumnOf(writes_.data()),
                   ColumnOf(buckets_.data()), ColumnOf(rows_.data()), ColumnOf(deleters_.data())}});
  *file_.rows += std::ssize(rows_);
  writes_.clear();
  buckets_.clear();
  rows_.clear();
  deleters_.clear();
}

StagedFile DeleteFileWriter::Finish() {
  Flush();
  file_.bytes = writer_->Close();
  return file_;
}

std::string StageDirectory(Publication& publication, const Table& table, const FilePlace& place,
                           const std::vector<StagedFile>& files, bool compacted_base) {
  SideFiles side_files;
  if (IsFullAcid(table)) {
    side_files.emplace(acid::kVersionFile, "2");
  }
  if (compacted_base) {
    side_files.emplace(acid::kMetadataFile, acid::kCompactedMetadata);
  }
  return publication.Gather(place, files, std::move(side_files));
}

}  // namespace skep
