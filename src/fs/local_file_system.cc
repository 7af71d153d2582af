#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>

#include "fs/file_descriptor.h"
#include "fs/file_system.h"
#include "fs/local_access.h"
#include "fs/paths.h"
#include "fs/schemes.h"
#include "fs/umask.h"

namespace skep {
namespace {

std::int64_t Nanos(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

class LocalInputFile final : public InputFile {
 public:
  explicit LocalInputFile(const std::string& path) : path_(path), file_(path, O_RDONLY, "open") {
    struct stat status = {};
    if (fstat(file_.get(), &status) != 0) {
      ThrowIoError("open", path);
    }
    size_ = status.st_size;
  }

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return size_; }

  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    while (!buffer.empty()) {
      const ssize_t count = pread(file_.get(), buffer.data(), buffer.size(), offset);
      if (count == 0) {
        ThrowTruncated(path_, offset);
      }
      if (count > 0) {
        buffer = buffer.subspan(static_cast<std::size_t>(count));
        offset += count;
      } else if (errno != EINTR) {
        ThrowIoError("read", path_);
      }
    }
  }

  int descriptor() const { return file_.get(); }

 private:
  std::string path_;
  FileDescriptor file_;
  std::int64_t size_ = 0;
};

// Hadoop's umask replaces the process's, so this gives back what the latter took from a new entry.
// Under a default ACL it took nothing, and what is missing was withheld on purpose.
void GrantInFull(const std::string& path, unsigned mode) {
  if (getxattr(std::string(ParentPath(path)).c_str(), "system.posix_acl_default", nullptr, 0) > 0) {
    return;
  }
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 ||
      ((status.st_mode & mode) != mode &&
       chmod(path.c_str(), (status.st_mode & 07777) | mode) != 0)) {
    ThrowIoError("set the permissions of", path);
  }
}

class LocalOutputFile final : public OutputFile {
 public:
  LocalOutputFile(const std::string& path, std::optional<unsigned> mask)
      : path_(path),
        file_(path, O_WRONLY | O_CREAT | O_EXCL, "create",
              static_cast<int>(0666 & ~mask.value_or(0))) {
    if (mask) {
      GrantInFull(path, 0666 & ~*mask);
    }
  }

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return size_; }

  void Append(std::string_view bytes) override {
    if (!WriteAll(file_.get(), bytes)) {
      ThrowIoError("write", path_);
    }
    Grew(std::ssize(bytes));
  }

  // Lets the kernel copy, or share blocks, for as long as it is willing. Append does the rest, and
  // reports any real failure.
  void AppendFile(LocalInputFile& source) {
    while (size_ < source.size()) {
      off_t offset = size_;
      const ssize_t count =
          copy_file_range(source.descriptor(), &offset, file_.get(), nullptr, kWritebackBytes, 0);
      if (count <= 0) {
        break;
      }
      Grew(count);
    }
    std::string buffer;
    while (size_ < source.size()) {
      buffer.resize(static_cast<std::size_t>(std::min(kWritebackBytes, source.size() - size_)));
      source.ReadAt(size_, buffer);
      Append(buffer);
    }
  }

  void Close() override {
    if (fdatasync(file_.get()) != 0 || !file_.Close()) {
      ThrowIoError("write", path_);
    }
  }

 private:
  static constexpr std::int64_t kWritebackBytes = std::int64_t{2} << 20;

  // Starts the disk on what has been written, so that Close has little left to wait for.
  void Grew(std::int64_t count) {
    size_ += count;
    if (size_ - written_back_ >= kWritebackBytes) {
      sync_file_range(file_.get(), written_back_, size_ - written_back_, SYNC_FILE_RANGE_WRITE);
      written_back_ = size_;
    }
  }

  std::string path_;
  FileDescriptor file_;
  std::int64_t size_ = 0;
  std::int64_t written_back_ = 0;
};

bool IsMissing(int error) {
  return error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG;
}

class LocalFileSystem final : public FileSystem {
 public:
  explicit LocalFileSystem(const Settings* settings) : settings_(settings) {}

  std::optional<FileInfo> Stat(const std::string& path) override {
    struct stat status = {};
    if (stat(path.c_str(), &status) == 0) {
      return FileInfo{path, status.st_size, S_ISDIR(status.st_mode), nullptr,
                      Nanos(status.st_mtim)};
    }
    if (!IsMissing(errno)) {
      ThrowIoError("look at", path);
    }
    return std::nullopt;
  }

  std::optional<Listing> List(const std::string& path) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
    if (!directory) {
      if (!IsMissing(errno)) {
        ThrowIoError("list", path);
      }
      const std::optional<FileInfo> file = Stat(path);
      return file ? std::optional(std::vector{*file}) : std::nullopt;
    }
    Listing entries;
    while (const dirent* entry = NextEntry(directory.get(), path)) {
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") {
        continue;
      }
      FileInfo info{.path = JoinPath(path, name)};
      struct stat status = {};
      if (fstatat(dirfd(directory.get()), entry->d_name, &status, 0) == 0) {
        info.size = status.st_size;
        info.modified = Nanos(status.st_mtim);
        info.identity = (status.st_ino << 32) ^ static_cast<std::uint64_t>(Nanos(status.st_ctim));
        info.is_directory = S_ISDIR(status.st_mode);
      } else if (errno != ENOENT) {
        ThrowIoError("look at", info.path);
      } else if (!IsHiddenName(name) && fstatat(dirfd(directory.get()), entry->d_name, &status,
                                                AT_SYMLINK_NOFOLLOW) == 0) {
        errno = ENOENT;  // A broken link to data must not pass for no data.
        ThrowIoError("follow the link", info.path);
      } else {
        continue;  // It was removed a moment ago.
      }
      entries.push_back(std::move(info));
    }
    std::ranges::sort(entries, {}, &FileInfo::path);
    return entries;
  }

  // It serves for files too. The device counts, since nothing can be renamed from one to another.
  std::optional<std::string> AccessRules(const std::string& path) override {
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) {
      if (!IsMissing(errno)) {
        ThrowIoError("look at", path);
      }
      return std::nullopt;
    }
    std::string rules =
        fmt::format("{} {} {} {:o}", status.st_dev, status.st_uid, status.st_gid, status.st_mode);
    for (const char* name : kAclAttributes) {
      const std::string acl = ExtendedAttribute(path, name);
      rules += fmt::format(" {}:{}", acl.size(), acl);
    }
    return rules;
  }

  std::unique_ptr<InputFile> Open(const std::string& path) override {
    return std::make_unique<LocalInputFile>(path);
  }

  std::unique_ptr<OutputFile> Create(const std::string& path) override {
    return std::make_unique<LocalOutputFile>(path, Umask());
  }

  void Copy(const std::string& from, const std::string& to) override {
    LocalInputFile source(from);
    LocalOutputFile target(to, Umask());
    target.AppendFile(source);
    target.Close();
  }

  void Link(const std::string& from, const std::string& to) override {
    // A link keeps the source's permissions. An empty file shows those of one that is made there.
    Create(to).reset();
    const bool is_alike = AccessRules(from) == AccessRules(to);
    Remove(to);
    if (!is_alike || linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      return Copy(from, to);
    }
    const FileDescriptor file(to, O_RDONLY, "open");
    if (fdatasync(file.get()) != 0) {
      ThrowIoError("write", to);
    }
  }

  void MakeDirectory(const std::string& path) override {
    const std::optional<unsigned> mask = Umask();
    if (mkdir(path.c_str(), 0777 & ~mask.value_or(0)) != 0) {
      const int error = errno;
      if (error != EEXIST || !Stat(path).value_or(FileInfo{}).is_directory) {
        errno = error;
        ThrowIoError("create the directory", path);
      }
    } else if (mask) {
      GrantInFull(path, 0777 & ~*mask);
    }
  }

  void MakeDirectoryLike(const std::string& path, const std::string& model) override {
    MakeDirectory(path);
    CopyAccessRules(model, path);
  }

  bool CanRename(const std::string& from, const std::string& into) override {
    return CanRenameLocally(from, into);
  }

  void Rename(const std::string& from, const std::string& to) override {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
      return;
    }
    if (errno == EINVAL) {  // NFS, for one, lacks the flag.
      if (Stat(to)) {
        errno = EEXIST;
      } else if (rename(from.c_str(), to.c_str()) == 0) {
        return;
      }
    }
    ThrowIoError("move", fmt::format("{} to {}", from, to));
  }

  void SyncDirectory(const std::string& path) override {
    const FileDescriptor directory(path, O_RDONLY | O_DIRECTORY, "open the directory");
    if (fsync(directory.get()) != 0 && errno != EINVAL) {
      ThrowIoError("write the directory", path);
    }
  }

  void Remove(const std::string& path) override {
    if (rmdir(path.c_str()) == 0) {  // As for nearly every scratch directory.
      return;
    }
    std::error_code error;
    std::filesystem::remove_all(path, error);
    if (error && !IsMissing(error.value())) {
      errno = error.value();
      ThrowIoError("remove", path);
    }
  }

  void RemoveIfEmpty(const std::string& path) override {
    if (rmdir(path.c_str()) != 0 && !IsMissing(errno) && errno != ENOTEMPTY && errno != EEXIST) {
      ThrowIoError("remove", path);
    }
  }

 private:
  std::optional<unsigned> Umask() const {
    return settings_ != nullptr ? ConfiguredUmask(*settings_) : std::nullopt;
  }

  static const dirent* NextEntry(DIR* directory, const std::string& path) {
    errno = 0;
    const dirent* entry = readdir(directory);
    if (entry == nullptr && errno != 0) {
      ThrowIoError("list", path);
    }
    return entry;
  }

  const Settings* const settings_;  // May be null.
};

}  // namespace

std::unique_ptr<FileSystem> MakeLocalFileSystem() {
  return std::make_unique<LocalFileSystem>(nullptr);
}

std::unique_ptr<FileSystem> MakeLocalFileSystem(const Settings& settings) {
  return std::make_unique<LocalFileSystem>(&settings);
}

}  // namespace skep
