#include "metastore/sql/space_reserve.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "fs/file_descriptor.h"
#include "fs/paths.h"

namespace skep {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

// Zero for a file that is missing. A copy may have holes, which set nothing aside.
std::int64_t AllocatedBytes(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_blocks * 512 : 0;
}

// A larger file would raise SIGXFSZ.
std::int64_t LargestFileAllowed() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, INT64_MAX));
}

}  // namespace

// Dropping a table may write each page of the database to the log.
std::int64_t SpaceReserve::WantedSize() const {
  const std::int64_t mebibytes = std::min<std::int64_t>(AllocatedBytes(database_) / kMebibyte, 63);
  return std::min((mebibytes + 1) * kMebibyte, LargestFileAllowed());
}

// It tries, since the figures of the file system say nothing of quotas.
bool SpaceReserve::HasRoomFor(std::int64_t bytes) const {
  const FileDescriptor probe(
      open(ParentPath(path_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
  const bool fits = probe.get() >= 0 && fallocate(probe.get(), 0, 0, bytes) == 0;
  return fits || (errno != ENOSPC && errno != EDQUOT);
}

void SpaceReserve::TopUp() const {
  const std::int64_t wanted = WantedSize();
  struct statvfs disk{};
  if (AllocatedBytes(path_) < wanted && statvfs(database_.c_str(), &disk) == 0 &&
      disk.f_bavail * disk.f_frsize >= 2 * static_cast<std::uint64_t>(wanted)) {
    Refill();
  }
}

bool SpaceReserve::ReleaseIfDiskIsFull() const {
  return access(path_.c_str(), F_OK) == 0 && !HasRoomFor(WantedSize()) &&
         unlink(path_.c_str()) == 0;
}

void SpaceReserve::Refill() const {
  const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
  if (file < 0) {
    return;
  }
  // In pieces, since some file systems give nothing of a request that they cannot meet in full.
  constexpr std::int64_t kPiece = 64 << 10;
  const std::int64_t wanted = WantedSize();
  std::int64_t filled = 0;
  while (filled + kPiece <= wanted && fallocate(file, 0, filled, kPiece) == 0) {
    filled += kPiece;
  }
  close(file);
}

}  // namespace skep
