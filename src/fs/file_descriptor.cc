#include "fs/file_descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "fs/paths.h"
#include "fs/temporary_directory.h"
#include "settings/resources.h"
#include "skep/error.h"

namespace skep {
namespace {

bool IsTemporaryPath(const std::string& path) {
  const std::string parent = ParentOfTemporaryDirectories();
  return path == SpillDirectory() || IsWithin(path, parent) || path.starts_with(parent + "-") ||
         path.starts_with(JoinPath(ParentPath(parent), ".skep-"));
}

const char* Remedy(int error, const std::string& path) {
  if (IsTemporaryPath(path) && error != EMFILE) {
    return error == ENOSPC || error == EDQUOT
               ? "Free some space in TMPDIR, or point TMPDIR at a larger disk."
               : "Check that TMPDIR names a directory in which this user can make files.";
  }
  switch (error) {
    case ENOSPC:
    case EDQUOT:
      return "Free some space, then run the statement again.";
    case EACCES:
    case EPERM:
    case EROFS:
      return "Check the permissions of that path and of the directory that holds it.";
    case EMFILE:
      return "Raise the limit with ulimit -n.";
    default:
      return "";
  }
}

}  // namespace

void ThrowIoError(std::string_view action, const std::string& path) {
  const int error = errno;
  throw Error(ErrorCode::kIo,
              fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(error)),
              Remedy(error, path));
}

void ThrowTruncated(const std::string& path, std::int64_t offset) {
  throw Error(ErrorCode::kCorruptFile,
              fmt::format("{} ends early, before byte {}", path, offset + 1),
              "The file is truncated. Restore it, or move it out of the table.");
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::unique_ptr<FileDescriptor> OpenSpillFile() {
  try {
    return std::make_unique<FileDescriptor>(SpillDirectory(), O_RDWR | O_TMPFILE | O_EXCL,
                                            "create a file in", 0600);
  } catch (const Error&) {
    // Not every file system can make a file that never has a name.
    TemporaryDirectory directory;
    return std::make_unique<FileDescriptor>(directory.NewPath(), O_RDWR | O_CREAT | O_EXCL,
                                            "create", 0600);
  }
}

FileDescriptor::FileDescriptor(const std::string& path, int flags, std::string_view action,
                               int mode)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC, mode)) {
  if (descriptor_ < 0) {
    ThrowIoError(action, path);
  }
}

bool FileDescriptor::Close() {
  return descriptor_ < 0 || close(std::exchange(descriptor_, -1)) == 0;
}

}  // namespace skep
