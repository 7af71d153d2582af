// Bytes in memory, for code that reads files.
#pragma once

#include <string>
#include <utility>

#include "fs/file_system.h"
#include "skep/error.h"

namespace skep {

class MemoryFile final : public InputFile {
 public:
  // The path is for messages.
  MemoryFile(std::string path, std::string_view bytes) : path_(std::move(path)), bytes_(bytes) {}

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return std::ssize(bytes_); }
  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    if (offset + std::ssize(buffer) > size()) {
      throw Error(ErrorCode::kCorruptFile, path_ + " ends early");
    }
    bytes_.copy(buffer.data(), buffer.size(), offset);
  }

 private:
  const std::string path_;
  const std::string bytes_;
};

}  // namespace skep
