#include "fs/lock_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace skep {
namespace {

struct flock LockRequest(LockFile::Mode mode, LockFile::Bytes bytes) {
  const short type = mode == LockFile::Mode::kExclusive ? F_WRLCK
                     : mode == LockFile::Mode::kShared  ? F_RDLCK
                                                        : F_UNLCK;
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = bytes.first, .l_len = bytes.count};
}

}  // namespace

std::unique_ptr<LockFile> LockFile::Open(const std::string& path, int flags, mode_t permissions) {
  const ForkBarrier barrier;
  int descriptor = open(path.c_str(), flags | O_CLOEXEC, permissions);
  // A host that has closed its standard streams may still print to their numbers.
  if (const int low = descriptor; low >= 0 && low <= STDERR_FILENO) {
    descriptor = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
  }
  return std::unique_ptr<LockFile>(descriptor < 0 ? nullptr : new LockFile(descriptor));
}

LockFile::~LockFile() {
  // Closing is not enough, since a child that is being spawned shares the file until its exec.
  Set(Mode::kUnlocked, {});
  hidden_.reset();
  close(descriptor_);
}

bool LockFile::Set(Mode mode, Bytes bytes) const {
  struct flock request = LockRequest(mode, bytes);
  if (fcntl(descriptor_, F_OFD_SETLK, &request) == 0) {
    return true;
  }
  errno = errno == EACCES ? EAGAIN : errno;
  return false;
}

std::optional<LockFile::Mode> LockFile::HeldByOthers(Bytes bytes) const {
  struct flock request = LockRequest(Mode::kExclusive, bytes);
  if (fcntl(descriptor_, F_OFD_GETLK, &request) != 0) {
    return std::nullopt;
  }
  return request.l_type == F_WRLCK   ? Mode::kExclusive
         : request.l_type == F_RDLCK ? Mode::kShared
                                     : Mode::kUnlocked;
}

bool LockFile::IsAt(const std::string& path) const {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor_, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

}  // namespace skep
