// A local file whose bytes are locked with open-file-description locks.
//
// They exclude, and are excluded by, ordinary POSIX locks. But they belong to this object rather
// than to the process: they exclude its other threads too, and they outlast the closing of other
// descriptors of the file. They end with the object or its process, whatever children it forked.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/forks.h"

namespace skep {

class LockFile {
 public:
  enum class Mode { kUnlocked, kShared, kExclusive };

  struct Bytes {
    std::int64_t first = 0;
    std::int64_t count = 0;  // Zero for all from `first` on.
  };

  // Takes open(2)'s arguments. Null, with errno set, on failure.
  static std::unique_ptr<LockFile> Open(const std::string& path, int flags, mode_t permissions);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  int descriptor() const { return descriptor_; }

  // Does not wait. False on failure, with errno set: to EAGAIN if another's lock is in the way.
  bool Set(Mode mode, Bytes bytes) const;
  // How others have locked any of the bytes. Nullopt, with errno set, on failure.
  std::optional<Mode> HeldByOthers(Bytes bytes) const;
  // Whether `path` still leads to this file.
  bool IsAt(const std::string& path) const;

 private:
  explicit LockFile(int descriptor) : descriptor_(descriptor), hidden_(descriptor) {}

  const int descriptor_;
  std::optional<HiddenFromChildren> hidden_;
};

}  // namespace skep
