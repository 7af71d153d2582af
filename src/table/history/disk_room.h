// Giving up the trash for a disk that is filling.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "table/context.h"

namespace skep {

// Erases the oldest entries on the disk of `path`, until `bytes` more would not make it nearly
// full. Returns whether that is so.
bool MakeRoom(TableContext& context, const std::string& path, std::int64_t bytes);

// Makes room as a statement's new files grow. Safe to share between threads.
class RoomKeeper {
 public:
  explicit RoomKeeper(TableContext& context) : context_(context) {}

  void Expect(const std::string& directory, std::int64_t bytes);
  // The result must not outlive this object.
  std::unique_ptr<OutputFile> Watch(std::unique_ptr<OutputFile> file);

 private:
  TableContext& context_;
  std::atomic<std::int64_t> unchecked_bytes_ = 0;
  std::mutex mutex_;
  bool is_exhausted_ = false;
};

}  // namespace skep
