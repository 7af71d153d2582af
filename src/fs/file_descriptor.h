// POSIX plumbing for local files.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace skep {

// Throws kIo for the current errno: "cannot <action> <path>: <reason>", with a remedy if one fits.
[[noreturn]] void ThrowIoError(std::string_view action, const std::string& path);
// Throws kCorruptFile for a read that met the end of a file at `offset`.
[[noreturn]] void ThrowTruncated(const std::string& path, std::int64_t offset);

// False, with errno set, on failure. If the descriptor is non-blocking, it waits for room.
bool WriteAll(int descriptor, std::string_view bytes);

class FileDescriptor {
 public:
  // Takes over `descriptor`, which is negative if it could not be opened.
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  // `flags` are open(2)'s, and `action` names the attempt in an error.
  FileDescriptor(const std::string& path, int flags, std::string_view action, int mode = 0666);
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() { Close(); }

  int get() const { return descriptor_; }
  // False, with errno set, on failure.
  bool Close();

 private:
  int descriptor_;
};

// A new file with no name, under TMPDIR, to write and read.
std::unique_ptr<FileDescriptor> OpenSpillFile();

}  // namespace skep
