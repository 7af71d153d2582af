// Bytes that wait their turn: in memory up to a budget, and on disk beyond it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>

#include "fs/spill_file.h"

namespace skep {

// A growing run of bytes that is never zeroed.
class ByteRun {
 public:
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  std::string_view view() const { return {data_.get(), size_}; }

  void Reserve(std::size_t capacity);
  // Adds `count` bytes for the caller to fill.
  char* Extend(std::size_t count);

 private:
  std::unique_ptr<char[]> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

// Safe to share between threads.
class Spool {
 public:
  struct Ticket {
    ByteRun bytes;  // Empty if they are on disk.
    std::int64_t offset = 0;
    std::size_t size = 0;
    const SpillFile* file = nullptr;
  };

  explicit Spool(std::int64_t memory_budget) : memory_left_(memory_budget) {}

  Ticket Put(ByteRun bytes);
  ByteRun Take(Ticket ticket);
  // Once all has been taken. Freeing a large file takes long enough to share among threads.
  void CloseFiles();

 private:
  // The kernel lets one thread at a time write to a file, so there are several.
  struct File {
    std::mutex mutex;
    SpillFile bytes;
  };

  std::atomic<std::int64_t> memory_left_;
  std::array<File, 4> files_;
};

}  // namespace skep
