#include "table/write/file_series.h"

#include <mutex>

#include "format/losses.h"

namespace skep {

void FileSeries::Write(const Batch& batch) {
  std::shared_lock shared(mutex_);
  std::unique_lock exclusive(mutex_, std::defer_lock);
  if (!HasRoom()) {
    shared.unlock();
    exclusive.lock();
    if (!HasRoom()) {
      Close();
      open_ = create_();
    }
  }
  open_.writer->Write(batch);
  rows_ += static_cast<std::int64_t>(batch.rows);
}

std::vector<StagedFile> FileSeries::Finish() {
  Close();
  return std::move(closed_);
}

bool FileSeries::HasRoom() const {
  return open_.writer && open_.writer->EstimatedSize() < target_size_;
}

void FileSeries::Close() {
  if (const std::unique_ptr<FileWriter> writer = std::move(open_.writer)) {
    open_.file.bytes = writer->Close();
    open_.file.rows = rows_.exchange(0);
    CheckWrittenValues(*writer, context_.settings, context_.warnings);
    closed_.push_back(std::move(open_.file));
  }
}

}  // namespace skep
