#include "metastore/sql/sqlite_files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>
#include <span>
#include <vector>

#include <sqlite3.h>

namespace skep::sqlite {
namespace {

using Mode = LockFile::Mode;

// In the database file.
constexpr LockFile::Bytes kPendingByte = {0x4000'0000, 1};
constexpr LockFile::Bytes kReservedByte = {0x4000'0001, 1};
constexpr LockFile::Bytes kSharedBytes = {0x4000'0002, 510};

// In the index. Each connection has a shared lock on kInUseByte for as long as it is open.
constexpr std::int64_t kFirstIndexLock = 120;
constexpr LockFile::Bytes kInUseByte = {128, 1};

// The index starts with two copies of this, which every commit and restart of the log changes.
using IndexHeader = std::array<char, 48>;
constexpr std::size_t kInitializedFlag = 12;

struct IdleFiles {
  std::mutex mutex;
  std::vector<std::unique_ptr<LockFile>> files;
};

int SetLock(const LockFile& file, Mode mode, LockFile::Bytes bytes) {
  if (file.Set(mode, bytes)) {
    return SQLITE_OK;
  }
  // EBADF is for an exclusive lock on a read-only file, which SQLite tries for as it closes.
  return errno == EAGAIN || errno == EBADF ? SQLITE_BUSY : SQLITE_IOERR_LOCK;
}

// Zeros stand for what is missing.
std::array<IndexHeader, 2> ReadIndexHeaders(const LockFile* index) {
  std::array<IndexHeader, 2> copies{};
  if (index != nullptr && pread(index->descriptor(), copies.data(), sizeof copies, 0) < 0) {
    return {};
  }
  return copies;
}

class SharedIndex final : public LogIndex {
 public:
  SharedIndex(SharedFile file, bool writable) : file_(std::move(file)), writable_(writable) {}

  ~SharedIndex() override {
    for (const std::span<char> mapping : mappings_) {
      munmap(mapping.data(), mapping.size());
    }
  }

  int Map(int region, int size, bool extend, void volatile*& memory) override {
    memory = nullptr;
    const int success = writable_ ? SQLITE_OK : SQLITE_READONLY;
    while (std::ssize(mappings_) <= region) {
      const off_t start = std::ssize(mappings_) * size;
      struct stat status{};
      if (fstat(file_->descriptor(), &status) != 0) {
        return SQLITE_IOERR_SHMSIZE;
      }
      if (status.st_size < start + size) {
        if (!extend || !writable_) {
          return success;
        }
        // Writing to a hole in a mapped file would raise SIGBUS on a full disk.
        if (const int error = posix_fallocate(file_->descriptor(), start, size); error != 0) {
          errno = error;
          return FailureCode(SQLITE_IOERR_SHMSIZE);
        }
      }
      if (!MapNext(start, size)) {
        return SQLITE_IOERR_SHMMAP;
      }
    }
    memory = mappings_[region].last(size).data();
    return success;
  }

  int Lock(int first, int count, int flags) override {
    const Mode mode = (flags & SQLITE_SHM_UNLOCK) != 0   ? Mode::kUnlocked
                      : (flags & SQLITE_SHM_SHARED) != 0 ? Mode::kShared
                                                         : Mode::kExclusive;
    return SetLock(*file_, mode, {kFirstIndexLock + first, count});
  }

  bool IsOutdated() const override { return false; }

 private:
  bool MapNext(off_t start, int size) {
    const off_t lead = start % sysconf(_SC_PAGESIZE);
    const auto length = static_cast<std::size_t>(lead + size);
    const ForkBarrier barrier;
    void* memory = mmap(nullptr, length, writable_ ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED,
                        file_->descriptor(), start - lead);
    if (memory == MAP_FAILED) {
      return false;
    }
    // A mapping keeps the file's locks alive just as a descriptor does.
    madvise(memory, length, MADV_DONTFORK);
    mappings_.emplace_back(static_cast<char*>(memory), length);
    return true;
  }

  const SharedFile file_;
  const bool writable_;
  std::vector<std::span<char>> mappings_;
};

// SQLite fills it from the log. Nothing changes the database except by way of the log and the
// shared index, and the reader's lock on the database keeps both from being deleted. So if they
// look as they did before it was filled, it is still right.
class PrivateIndex final : public LogIndex {
 public:
  explicit PrivateIndex(std::string database) : database_(std::move(database)), seen_(Look()) {}

  int Map(int region, int size, bool /*extend*/, void volatile*& memory) override {
    while (std::ssize(regions_) <= region) {
      regions_.emplace_back(size);
    }
    memory = regions_[region].data();
    return SQLITE_OK;
  }

  int Lock(int /*first*/, int /*count*/, int /*flags*/) override { return SQLITE_OK; }
  bool IsOutdated() const override { return Look() != seen_; }

 private:
  struct Appearance {
    std::array<IndexHeader, 2> index_headers;
    std::array<std::int64_t, 3> log_size_and_time;

    bool operator==(const Appearance&) const = default;
  };

  Appearance Look() const {
    struct stat log{};
    stat((database_ + "-wal").c_str(), &log);
    return {ReadIndexHeaders(OpenSharedFile(IndexPath(database_), /*writable=*/false).get()),
            {log.st_size, log.st_mtim.tv_sec, log.st_mtim.tv_nsec}};
  }

  const std::string database_;
  const Appearance seen_;
  std::vector<std::vector<char>> regions_;
};

}  // namespace

void CloseWhenSafe::operator()(LockFile* file) const {
  const int error = errno;  // It may be why the file is being closed.
  std::unique_ptr<LockFile> owned(file);
  owned->Set(Mode::kUnlocked, {});
  auto& idle = OfThisProcess<IdleFiles>();
  const ForkBarrier barrier;  // Closing takes one, and must not wait for it under the mutex.
  const std::scoped_lock lock(idle.mutex);
  idle.files.push_back(std::move(owned));
  std::erase_if(idle.files, [](const std::unique_ptr<LockFile>& one) {
    return one->HeldByOthers({}).value_or(Mode::kUnlocked) == Mode::kUnlocked;
  });
  errno = error;
}

SharedFile OpenSharedFile(const std::string& path, bool writable, mode_t permissions) {
  const int access_mode = writable ? O_RDWR : O_RDONLY;
  if (faccessat(AT_FDCWD, path.c_str(), writable ? R_OK | W_OK : R_OK, AT_EACCESS) == 0) {
    auto& idle = OfThisProcess<IdleFiles>();
    const std::scoped_lock lock(idle.mutex);
    const auto found = std::ranges::find_if(idle.files, [&](const std::unique_ptr<LockFile>& one) {
      return (fcntl(one->descriptor(), F_GETFL) & O_ACCMODE) == access_mode && one->IsAt(path);
    });
    if (found != idle.files.end()) {
      SharedFile reused(found->release());
      idle.files.erase(found);
      return reused;
    }
  }
  const int flags = access_mode | O_NOFOLLOW | (writable ? O_CREAT : 0);
  return SharedFile(LockFile::Open(path, flags, permissions).release());
}

int FailureCode(int otherwise) {
  return errno == ENOSPC || errno == EDQUOT ? SQLITE_FULL : otherwise;
}

int DatabaseLock::Raise(int level) {
  if (level <= level_) {
    return SQLITE_OK;
  }
  int status = SQLITE_OK;
  if (level == SQLITE_LOCK_SHARED) {
    // A writer that waits for the readers to leave keeps new ones out with the pending byte.
    if (status = SetLock(file_, Mode::kShared, kPendingByte); status == SQLITE_OK) {
      status = SetLock(file_, Mode::kShared, kSharedBytes);
      file_.Set(Mode::kUnlocked, kPendingByte);
    }
  } else if (level == SQLITE_LOCK_RESERVED) {
    status = SetLock(file_, Mode::kExclusive, kReservedByte);
  } else {
    // One that has only been reading is just trying its luck, and must keep nobody out.
    if (level_ == SQLITE_LOCK_RESERVED) {
      if (status = SetLock(file_, Mode::kExclusive, kPendingByte); status != SQLITE_OK) {
        return status;
      }
      level_ = SQLITE_LOCK_PENDING;
    }
    status = SetLock(file_, Mode::kExclusive, kSharedBytes);
  }
  level_ = status == SQLITE_OK ? level : level_;
  return status;
}

int DatabaseLock::Lower(int level) {
  if (level >= level_) {
    return SQLITE_OK;
  }
  level_ = level;
  const bool lowered = level == SQLITE_LOCK_NONE ? file_.Set(Mode::kUnlocked, {})
                                                 : file_.Set(Mode::kShared, kSharedBytes) &&
                                                       file_.Set(Mode::kUnlocked, kPendingByte) &&
                                                       file_.Set(Mode::kUnlocked, kReservedByte);
  return lowered ? SQLITE_OK : SQLITE_IOERR_UNLOCK;
}

int DatabaseLock::IsReservedByAnyone(int& reserved) const {
  const std::optional<Mode> held = file_.HeldByOthers(kReservedByte);
  reserved = level_ > SQLITE_LOCK_SHARED || held == Mode::kExclusive ? 1 : 0;
  return held ? SQLITE_OK : SQLITE_IOERR_CHECKRESERVEDLOCK;
}

std::string IndexPath(const std::string& database) {
  return database + "-shm";
}

int OpenIndexForWriting(const std::string& database, std::unique_ptr<LogIndex>& index) {
  struct stat model{};
  if (stat(database.c_str(), &model) != 0) {
    return SQLITE_IOERR_FSTAT;
  }
  const mode_t permissions = model.st_mode & 0777;
  SharedFile file = OpenSharedFile(IndexPath(database), /*writable=*/true, permissions);
  if (!file) {
    return FailureCode(SQLITE_CANTOPEN);
  }
  // Looking first tells a user of the index from one who may die before it has emptied the file.
  const std::optional<Mode> others = file->HeldByOthers(kInUseByte);
  if (others != Mode::kShared) {
    if (const int status = SetLock(*file, Mode::kExclusive, kInUseByte); status != SQLITE_OK) {
      return status;
    }
    // Whoever may use the database must be able to use this, whatever our umask and user are.
    fchmod(file->descriptor(), permissions);
    std::ignore = fchown(file->descriptor(), geteuid() == 0 ? model.st_uid : -1, model.st_gid);
    if (ftruncate(file->descriptor(), 0) != 0) {
      return FailureCode(SQLITE_IOERR_SHMOPEN);
    }
  }
  const int status = SetLock(*file, Mode::kShared, kInUseByte);
  if (status == SQLITE_OK) {
    index = std::make_unique<SharedIndex>(std::move(file), /*writable=*/true);
  }
  return status;
}

std::unique_ptr<LogIndex> OpenIndexForReading(const std::string& database) {
  SharedFile file = OpenSharedFile(IndexPath(database), /*writable=*/false);
  if (file && file->HeldByOthers(kInUseByte) == Mode::kShared &&
      file->Set(Mode::kShared, kInUseByte)) {
    // Only a writer could mend a header that is missing or torn.
    const auto [first, second] = ReadIndexHeaders(file.get());
    if (first == second && first[kInitializedFlag] != 0) {
      return std::make_unique<SharedIndex>(std::move(file), /*writable=*/false);
    }
  }
  return std::make_unique<PrivateIndex>(database);
}

}  // namespace skep::sqlite
