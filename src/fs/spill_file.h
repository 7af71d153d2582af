// A file under TMPDIR that has no name, and so never outlives the process.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "fs/file_descriptor.h"

namespace skep {

// One thread at a time may write. Any may read what has been written.
class SpillFile {
 public:
  // Returns where the bytes lie. The first call makes the file.
  std::int64_t Append(std::string_view bytes);
  void ReadAt(std::int64_t offset, std::span<char> buffer) const;

  std::int64_t size() const { return size_; }

 private:
  std::unique_ptr<FileDescriptor> descriptor_;
  std::int64_t size_ = 0;
};

}  // namespace skep
