#include "fs/local_access.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "fs/file_descriptor.h"
#include "fs/paths.h"

namespace skep {
namespace {

// False if `path` could not be given the same.
bool CopyAttribute(const std::string& model, const std::string& path, const char* name) {
  const std::string value = ExtendedAttribute(model, name);
  if (value.empty()) {
    return ExtendedAttribute(path, name).empty() || removexattr(path.c_str(), name) == 0;
  }
  return setxattr(path.c_str(), name, value.data(), value.size(), 0) == 0;
}

void SetMode(const std::string& path, mode_t mode) {
  // FAT and some network shares have one mode for all their files.
  if (chmod(path.c_str(), mode) != 0 && errno != EPERM && errno != EOPNOTSUPP) {
    ThrowIoError("set the permissions of", path);
  }
}

}  // namespace

std::string ExtendedAttribute(const std::string& path, const char* name) {
  std::string value(std::max<ssize_t>(getxattr(path.c_str(), name, nullptr, 0), 0), '\0');
  if (!value.empty()) {
    value.resize(std::max<ssize_t>(getxattr(path.c_str(), name, value.data(), value.size()), 0));
  }
  return value;
}

void CopyAccessRules(const std::string& model, const std::string& path) {
  struct stat wanted = {};
  struct stat actual = {};
  if (stat(model.c_str(), &wanted) != 0 || stat(path.c_str(), &actual) != 0) {
    ThrowIoError("copy the permissions of", model);
  }
  bool is_alike = (wanted.st_uid == actual.st_uid && wanted.st_gid == actual.st_gid) ||
                  chown(path.c_str(), wanted.st_uid, wanted.st_gid) == 0 ||
                  chown(path.c_str(), actual.st_uid, wanted.st_gid) == 0;
  // The group makes no difference if it has just what all others have.
  is_alike = is_alike || (wanted.st_mode >> 3 & S_IRWXO) == (wanted.st_mode & S_IRWXO);
  for (const char* name : kAclAttributes) {
    is_alike = CopyAttribute(model, path, name) && is_alike;
  }
  const mode_t own = S_ISDIR(actual.st_mode) ? S_IRWXU : S_IRUSR;
  const mode_t mode = own | (wanted.st_mode & (is_alike ? S_ISGID | S_ISVTX | 0777 : S_IRWXU));
  SetMode(path, mode);
}

void MakePrivate(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) {
    ThrowIoError("look at", path);
  }
  SetMode(path, status.st_mode & S_IRWXU);
}

void MakeDirectoriesWritable(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(std::filesystem::symlink_status(path, ignored))) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all,
                                 std::filesystem::perm_options::add, ignored);
    for (auto entry = std::filesystem::directory_iterator(path, ignored); entry != end(entry);
         entry.increment(ignored)) {
      MakeDirectoriesWritable(entry->path());
    }
  }
}

bool HaveSameAccess(const std::string& left, const std::string& right) {
  struct stat one = {};
  struct stat other = {};
  return stat(left.c_str(), &one) == 0 && stat(right.c_str(), &other) == 0 &&
         one.st_gid == other.st_gid && (one.st_mode & ~S_IRWXU) == (other.st_mode & ~S_IRWXU) &&
         ExtendedAttribute(left, kAclAttributes[0]) == ExtendedAttribute(right, kAclAttributes[0]);
}

bool IsOpenToAll(const std::string& path) {
  struct stat status = {};
  constexpr mode_t kReadAndEnter = S_IROTH | S_IXOTH;
  return !IsRemote(path) && stat(path.c_str(), &status) == 0 &&
         (status.st_mode & kReadAndEnter) == kReadAndEnter &&
         ExtendedAttribute(path, kAclAttributes[1]).empty();
}

// Two mounts of one disk have the same device, and still nothing is renamed between them.
bool CanRenameLocally(const std::string& from, const std::string& into) {
  struct statx source = {};
  struct statx target = {};
  if (statx(AT_FDCWD, from.c_str(), 0, STATX_MNT_ID, &source) != 0 ||
      statx(AT_FDCWD, into.c_str(), 0, STATX_MNT_ID, &target) != 0) {
    ThrowIoError("look at", from + " and " + into);
  }
  return source.stx_dev_major == target.stx_dev_major &&
         source.stx_dev_minor == target.stx_dev_minor && source.stx_mnt_id == target.stx_mnt_id &&
         access(into.c_str(), W_OK | X_OK) == 0;
}

std::optional<DiskSpace> SpaceAt(const std::string& path) {
  constexpr fsfilcnt_t kFewInodes = 100;
  struct stat status = {};
  struct statvfs disk = {};
  if (IsRemote(path) || stat(path.c_str(), &status) != 0 || statvfs(path.c_str(), &disk) != 0 ||
      disk.f_blocks == 0) {
    return std::nullopt;
  }
  const bool lacks_inodes = disk.f_files > 10 * kFewInodes && disk.f_favail < kFewInodes;
  return DiskSpace{status.st_dev, static_cast<std::int64_t>(disk.f_blocks * disk.f_frsize),
                   lacks_inodes ? 0 : static_cast<std::int64_t>(disk.f_bavail * disk.f_frsize)};
}

}  // namespace skep
