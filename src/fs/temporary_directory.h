// A private directory under TMPDIR, for temporary tables, spilled rows and the like.
//
// It is locked for as long as its owner lives. The kernel lets go when the process dies, so any
// directory that another can lock is abandoned.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/forks.h"
#include "fs/file_descriptor.h"

namespace skep {

// Where all of this user's lie. It is removed whenever it is empty.
std::string ParentOfTemporaryDirectories();

class TemporaryDirectory {
 public:
  // Removes the directories that this user's dead processes left.
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  // In a forked child it removes nothing.
  ~TemporaryDirectory();

  // A free path inside it. The directory is made on first use.
  std::string NewPath();
  bool Holds(std::string_view path) const;

 private:
  bool TryToMake();

  ProcessMark process_;
  std::string parent_;
  std::string path_;
  std::optional<FileDescriptor> lock_;
  std::optional<HiddenFromChildren> hidden_lock_;
};

}  // namespace skep
