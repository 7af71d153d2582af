// A file whose content is a fuzzer's input.
#pragma once

#include <string>
#include <utility>

#include "fs/file_system.h"
#include "skep/error.h"

namespace skep::fuzz {

class FileInMemory final : public InputFile {
 public:
  FileInMemory(std::string path, std::string_view content)
      : path_(std::move(path)), content_(content) {}

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return std::ssize(content_); }
  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    if (offset + std::ssize(buffer) > size()) {
      throw Error(ErrorCode::kCorruptFile, path_ + " ends early");
    }
    content_.copy(buffer.data(), buffer.size(), offset);
  }

 private:
  std::string path_;
  std::string_view content_;
};

}  // namespace skep::fuzz
