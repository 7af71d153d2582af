// Erasing what the trash holds. There is no daemon: statements do it as they start, and as they
// fill a disk.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "metastore/trash.h"
#include "table/context.h"

namespace skep {

// Erases what has expired, for up to a second, and makes room on the warehouse's disk. What it
// cannot erase, it leaves for a later statement. A session looks for what has expired only now and
// then, and keeps in `next_look` when that is.
void TidyTrash(TableContext& context, std::chrono::steady_clock::time_point& next_look);

// Erases all that has just been made to expire, and leaves no trace of it in the metastore. Throws
// if some is left.
void FinishPurge(TableContext& context);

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
