#include "fs/temporary_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include <fmt/format.h>

#include "base/resources.h"
#include "fs/paths.h"
#include "skep/error.h"

namespace skep {
namespace {

constexpr int kOpenDirectory = O_RDONLY | O_DIRECTORY | O_NOFOLLOW;

// TMPDIR is shared, so another user could have put something in its place.
bool IsOwnDirectory(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

void RemoveIfAbandoned(const std::string& path) {
  const int descriptor = open(path.c_str(), kOpenDirectory | O_CLOEXEC);
  if (descriptor < 0) {
    return;
  }
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
    std::error_code left_for_the_next_session;
    std::filesystem::remove_all(path, left_for_the_next_session);
  }
  close(descriptor);
}

}  // namespace

TemporaryDirectory::TemporaryDirectory()
    : parent_(
          JoinPath(ResolveLocation(SpillDirectory()), fmt::format("skep-tables-{}", geteuid()))) {
  if (!IsOwnDirectory(parent_)) {
    return;
  }
  std::error_code error;
  for (std::filesystem::directory_iterator entry(parent_, error), end; !error && entry != end;
       entry.increment(error)) {
    RemoveIfAbandoned(entry->path());
  }
}

TemporaryDirectory::~TemporaryDirectory() {
  if (!path_.empty()) {
    std::error_code left_for_the_next_session;
    std::filesystem::remove_all(path_, left_for_the_next_session);
  }
}

std::string TemporaryDirectory::NewPath() {
  constexpr std::string_view kAction = "make a directory for temporary tables at";
  // Another session may take a new directory for abandoned before it is locked.
  while (path_.empty()) {
    if (mkdir(parent_.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
      ThrowIoError(kAction, parent_);
    }
    if (!IsOwnDirectory(parent_)) {
      throw Error(ErrorCode::kIo, parent_ + " is not a directory of this user's",
                  "Set TMPDIR to another directory.");
    }
    const std::string path = JoinPath(parent_, RandomToken());
    if (mkdir(path.c_str(), S_IRWXU) != 0) {
      ThrowIoError(kAction, path);
    }
    try {
      lock_.emplace(path, kOpenDirectory, kAction);
    } catch (const Error&) {
      if (IsOwnDirectory(path)) {
        throw;
      }
      continue;
    }
    if (flock(lock_->get(), LOCK_EX) != 0) {
      ThrowIoError(kAction, path);
    }
    path_ = IsOwnDirectory(path) ? path : "";
  }
  return JoinPath(path_, RandomToken());
}

bool TemporaryDirectory::Holds(std::string_view path) const {
  return !path_.empty() && IsWithin(path, path_);
}

}  // namespace skep
