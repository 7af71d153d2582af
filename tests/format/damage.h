// Trying a change to every byte of a file.
#pragma once

#include <string>

#include <gtest/gtest.h>

#include "format/format.h"
#include "skep/error.h"

namespace skep {

class FileInMemory final : public InputFile {
 public:
  explicit FileInMemory(std::string_view bytes) : bytes_(bytes) {}

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return std::ssize(bytes_); }
  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    if (offset < 0 || std::ssize(buffer) > size() - offset) {
      throw Error(ErrorCode::kCorruptFile, path_ + " ends too soon");
    }
    bytes_read += static_cast<std::int64_t>(bytes_.copy(buffer.data(), buffer.size(), offset));
  }

  std::int64_t bytes_read = 0;

 private:
  std::string path_ = "/in/memory";
  std::string_view bytes_;
};

inline void ExpectEveryChangeIsFound(const FormatDriver& format, std::string bytes) {
  FileInMemory file(bytes);
  ASSERT_TRUE(format.Verify(file));
  for (std::size_t place = 0; place < bytes.size(); ++place) {
    for (const char bits : {'\x01', '\x08', '\x80'}) {
      bytes[place] ^= bits;
      try {
        format.Verify(file);
        ADD_FAILURE() << "missed a change to byte " << place << " of " << bytes.size();
      } catch (const Error& error) {
        EXPECT_NE(std::string(error.what()).find(file.path()), std::string::npos) << error.what();
      }
      bytes[place] ^= bits;
    }
  }
}

}  // namespace skep
