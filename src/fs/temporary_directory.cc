#include "fs/temporary_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "fs/paths.h"
#include "settings/resources.h"
#include "skep/error.h"

namespace skep {
namespace {

constexpr int kOpenDirectory = O_RDONLY | O_DIRECTORY | O_NOFOLLOW;

// TMPDIR is shared, so another user could have put something in its place.
bool IsOwnDirectory(const struct stat& status) {
  return S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

bool IsOwnDirectory(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && IsOwnDirectory(status);
}

bool IsTakenByAnother(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && !IsOwnDirectory(status);
}

// How the directories' paths start. If the parent cannot be used they lie beside it.
std::string TemporaryPrefix(const std::string& parent) {
  return parent + (IsTakenByAnother(parent) ? "-" : "/");
}

void RemoveIfOwnAndEmpty(const std::string& path) {
  if (IsOwnDirectory(path)) {
    rmdir(path.c_str());
  }
}

void RemoveIfAbandoned(const std::string& path) {
  const FileDescriptor directory(open(path.c_str(), kOpenDirectory | O_CLOEXEC));
  if (directory.get() >= 0 && flock(directory.get(), LOCK_EX | LOCK_NB) == 0) {
    std::error_code left_for_the_next_session;
    std::filesystem::remove_all(path, left_for_the_next_session);
  }
}

}  // namespace

TemporaryDirectory::TemporaryDirectory() : parent_(ParentOfTemporaryDirectories()) {
  const std::string prefix = TemporaryPrefix(parent_);
  const std::filesystem::path place = std::filesystem::path(prefix).parent_path();
  std::error_code error;
  for (std::filesystem::directory_iterator entry(place, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string path = entry->path();
    if (path.starts_with(prefix) && IsOwnDirectory(path)) {
      RemoveIfAbandoned(path);
    }
  }
  RemoveIfOwnAndEmpty(parent_);
}

TemporaryDirectory::~TemporaryDirectory() {
  if (!path_.empty() && !process_.IsInherited()) {
    std::error_code left_for_the_next_session;
    std::filesystem::remove_all(path_, left_for_the_next_session);
    RemoveIfOwnAndEmpty(parent_);
  }
}

// False if another process got in between: it removes an empty parent, and takes a directory that
// is not yet locked for abandoned.
bool TemporaryDirectory::TryToMake() {
  constexpr std::string_view kAction = "make a directory for temporary files at";
  if (mkdir(parent_.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    ThrowIoError(kAction, parent_);
  }
  const std::string path = TemporaryPrefix(parent_) + RandomToken();
  if (mkdir(path.c_str(), S_IRWXU) != 0) {
    if (errno == ENOENT) {
      return false;
    }
    ThrowIoError(kAction, path);
  }
  try {
    const ForkBarrier barrier;
    hidden_lock_.reset();
    hidden_lock_.emplace(lock_.emplace(path, kOpenDirectory, kAction).get());
  } catch (const Error&) {
    if (IsOwnDirectory(path)) {
      throw;
    }
    return false;
  }
  if (flock(lock_->get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) {
      return false;
    }
    ThrowIoError(kAction, path);
  }
  const bool is_safe = !IsWithin(path, parent_) || IsOwnDirectory(parent_);
  path_ = is_safe && IsOwnDirectory(path) ? path : "";
  return !path_.empty();
}

std::string TemporaryDirectory::NewPath() {
  while (path_.empty() && !TryToMake()) {
  }
  return JoinPath(path_, RandomToken());
}

std::string ParentOfTemporaryDirectories() {
  return JoinPath(ResolveLocation(SpillDirectory()), "skep-tables-" + std::to_string(geteuid()));
}

bool TemporaryDirectory::Holds(std::string_view path) const {
  return !path_.empty() && IsWithin(path, path_);
}

}  // namespace skep
