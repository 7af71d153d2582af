// Reads a file from front to back, in pieces of any size.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "fs/file_system.h"

namespace skep {

// What it returns is valid until the next call.
class FileCursor {
 public:
  // Reads at least `window` bytes at a time. `file` must outlive it.
  FileCursor(InputFile& file, std::int64_t window) : file_(file), window_(window) {}

  std::int64_t offset() const { return offset_; }
  std::int64_t left() const { return file_.size() - offset_; }

  // The next `most` bytes, or fewer at the end of the file. Does not move.
  std::string_view Peek(std::int64_t most) {
    if (most > end_ - offset_) [[unlikely]] {
      return Fetch(most);
    }
    return {buffer_.data() + (offset_ - start_), static_cast<std::size_t>(most)};
  }

  // These two throw Damage if the size is negative, or goes past the end of the file.
  std::string_view Take(std::int64_t size) {
    Require(size);
    const std::string_view bytes = Peek(size);
    offset_ += size;
    return bytes;
  }
  void Skip(std::int64_t size) {
    Require(size);
    offset_ += size;
  }

 private:
  void Require(std::int64_t size) const {
    if (size < 0 || (size > end_ - offset_ && size > left())) [[unlikely]] {
      FailOnSize();
    }
  }
  [[noreturn]] static void FailOnSize();
  std::string_view Fetch(std::int64_t most);

  InputFile& file_;
  const std::int64_t window_;
  std::string buffer_;
  std::int64_t start_ = 0;  // These two are the part of the file that is in the buffer.
  std::int64_t end_ = 0;
  std::int64_t offset_ = 0;
};

}  // namespace skep
