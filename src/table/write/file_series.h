// The files that one write makes for one partition or bucket.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <shared_mutex>
#include <vector>

#include "format/format.h"
#include "table/context.h"
#include "table/staged_file.h"

namespace skep {

// Keeps one file open, and starts the next when that one reaches the target size.
class FileSeries {
 public:
  struct NewFile {
    StagedFile file;
    std::unique_ptr<FileWriter> writer;
  };

  FileSeries(std::function<NewFile()> create, std::int64_t target_size, const TableContext& context)
      : create_(std::move(create)), target_size_(target_size), context_(context) {}

  // Several threads may write at once.
  void Write(const Batch& batch);
  std::vector<StagedFile> Finish();

 private:
  bool HasRoom() const;
  void Close();

  std::function<NewFile()> create_;
  std::int64_t target_size_;
  const TableContext& context_;
  std::shared_mutex mutex_;  // Shared to write to the open file, exclusive to change files.
  NewFile open_;
  std::atomic<std::int64_t> rows_ = 0;
  std::vector<StagedFile> closed_;
};

}  // namespace skep
