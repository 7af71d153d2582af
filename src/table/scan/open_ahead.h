// Opens remote files shortly before a scan comes to them, so that their round trips overlap however
// few threads it has.
#pragma once

#include <future>
#include <map>
#include <mutex>
#include <vector>

#include "fs/file_system.h"

namespace skep {

// Safe to share between threads.
class OpenAhead {
 public:
  explicit OpenAhead(FileSystem& fs) : fs_(fs) {}

  // Adds a file to those that will be asked for, in about this order.
  void Expect(const std::string& path);
  // Any file, expected or not.
  std::unique_ptr<InputFile> Open(const std::string& path);

 private:
  FileSystem& fs_;
  std::mutex mutex_;
  std::vector<std::string> expected_;
  std::size_t next_ = 0;
  std::size_t asked_ = 0;
  std::multimap<std::string, std::future<std::unique_ptr<InputFile>>> opening_;
};

}  // namespace skep
