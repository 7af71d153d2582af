// Where one session's temporary tables lie: a private directory under TMPDIR.
//
// It is locked for as long as its session lives. The kernel lets go when the process dies, so any
// directory that another can lock is abandoned.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fs/file_descriptor.h"

namespace skep {

class TemporaryDirectory {
 public:
  // Removes the directories that this user's dead sessions left.
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  // A free path inside it. The directory is made on first use.
  std::string NewPath();
  bool Holds(std::string_view path) const;

 private:
  std::string parent_;
  std::string path_;
  std::optional<FileDescriptor> lock_;
};

}  // namespace skep
