#include "metastore/sql/sqlite_vfs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>

#include <sqlite3.h>

#include "metastore/sql/sqlite_files.h"

namespace skep::sqlite {
namespace {

sqlite3_vfs* UsualVfs() {
  static sqlite3_vfs* const kUsual = sqlite3_vfs_find("unix");
  return kUsual;
}

// SQLite owns the memory, and knows it by the base.
struct DatabaseFile : sqlite3_file {
  DatabaseFile(std::string file_path, bool may_write, SharedFile opened)
      : sqlite3_file{}, path(std::move(file_path)), writable(may_write), file(std::move(opened)) {}

  int Read(void* buffer, int size, sqlite3_int64 offset) const {
    for (auto* rest = static_cast<char*>(buffer); size > 0;) {
      const ssize_t count = pread(file->descriptor(), rest, size, offset);
      if (count == 0) {
        std::memset(rest, 0, size);
        return SQLITE_IOERR_SHORT_READ;
      }
      if (count > 0) {
        rest += count;
        offset += count;
        size -= static_cast<int>(count);
      } else if (errno != EINTR) {
        return SQLITE_IOERR_READ;
      }
    }
    return SQLITE_OK;
  }

  int Write(const void* buffer, int size, sqlite3_int64 offset) const {
    for (const auto* rest = static_cast<const char*>(buffer); size > 0;) {
      const ssize_t count = pwrite(file->descriptor(), rest, size, offset);
      if (count > 0) {
        rest += count;
        offset += count;
        size -= static_cast<int>(count);
      } else if (count == 0 || errno != EINTR) {
        return FailureCode(SQLITE_IOERR_WRITE);
      }
    }
    return SQLITE_OK;
  }

  int Truncate(sqlite3_int64 size) const {
    return ftruncate(file->descriptor(), size) == 0 ? SQLITE_OK : SQLITE_IOERR_TRUNCATE;
  }

  int Sync(int /*flags*/) const {
    return fdatasync(file->descriptor()) == 0 ? SQLITE_OK : SQLITE_IOERR_FSYNC;
  }

  int Size(sqlite3_int64* size) const {
    struct stat status{};
    const bool known = fstat(file->descriptor(), &status) == 0;
    *size = status.st_size;
    return known ? SQLITE_OK : SQLITE_IOERR_FSTAT;
  }

  int Lock(int level) { return lock.Raise(level); }
  int Unlock(int level) { return lock.Lower(level); }
  int CheckReservedLock(int* reserved) const { return lock.IsReservedByAnyone(*reserved); }

  int Control(int operation, void* argument) const {
    if (operation != SQLITE_FCNTL_HAS_MOVED) {
      return SQLITE_NOTFOUND;
    }
    // This keeps SQLite from deleting the log of another database that has taken the name.
    *static_cast<int*>(argument) = file->IsAt(path) ? 0 : 1;
    return SQLITE_OK;
  }

  int MapIndex(int region, int size, int extend, void volatile** memory) {
    *memory = nullptr;
    const int status = index ? SQLITE_OK : OpenIndexForWriting(path, index);
    return status == SQLITE_OK ? index->Map(region, size, extend != 0, *memory) : status;
  }

  int LockIndex(int first, int count, int flags) const {
    return index ? index->Lock(first, count, flags) : SQLITE_IOERR_SHMLOCK;
  }

  int CloseIndex(int remove) {
    if (index && remove != 0) {
      unlink(IndexPath(path).c_str());
    }
    index.reset();
    return SQLITE_OK;
  }

  const std::string path;
  const bool writable;
  const SharedFile file;
  DatabaseLock lock{*file};
  std::unique_ptr<LogIndex> index;
};

// A member function as SQLite's C code can call it.
template <auto kMethod, class... Arguments>
int AsCallback(sqlite3_file* file, Arguments... arguments) {
  try {
    return (static_cast<DatabaseFile*>(file)->*kMethod)(arguments...);
  } catch (const std::bad_alloc&) {
    return SQLITE_IOERR_NOMEM;
  }
}

// These two answer as the usual VFS does.
int SectorSize(sqlite3_file* /*file*/) {
  return 4096;
}

int DeviceCharacteristics(sqlite3_file* /*file*/) {
  return SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

constexpr sqlite3_io_methods kDatabaseMethods = {
    .iVersion = 2,
    .xClose =
        [](sqlite3_file* file) {
          std::destroy_at(static_cast<DatabaseFile*>(file));
          return SQLITE_OK;
        },
    .xRead = AsCallback<&DatabaseFile::Read>,
    .xWrite = AsCallback<&DatabaseFile::Write>,
    .xTruncate = AsCallback<&DatabaseFile::Truncate>,
    .xSync = AsCallback<&DatabaseFile::Sync>,
    .xFileSize = AsCallback<&DatabaseFile::Size>,
    .xLock = AsCallback<&DatabaseFile::Lock>,
    .xUnlock = AsCallback<&DatabaseFile::Unlock>,
    .xCheckReservedLock = AsCallback<&DatabaseFile::CheckReservedLock>,
    .xFileControl = AsCallback<&DatabaseFile::Control>,
    .xSectorSize = SectorSize,
    .xDeviceCharacteristics = DeviceCharacteristics,
    .xShmMap = AsCallback<&DatabaseFile::MapIndex>,
    .xShmLock = AsCallback<&DatabaseFile::LockIndex>,
    .xShmBarrier = [](sqlite3_file*) { __sync_synchronize(); },
    .xShmUnmap = AsCallback<&DatabaseFile::CloseIndex>,
};

// Stands in for a log that does not exist, and that a reader may not create.
constexpr sqlite3_io_methods kEmptyLogMethods = {
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead =
        [](sqlite3_file*, void* buffer, int size, sqlite3_int64) {
          std::memset(buffer, 0, size);
          return SQLITE_IOERR_SHORT_READ;
        },
    .xWrite = [](sqlite3_file*, const void*, int, sqlite3_int64) { return SQLITE_READONLY; },
    .xTruncate = [](sqlite3_file*, sqlite3_int64) { return SQLITE_READONLY; },
    .xSync = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileSize =
        [](sqlite3_file*, sqlite3_int64* size) {
          *size = 0;
          return SQLITE_OK;
        },
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock = [](sqlite3_file*, int*) { return SQLITE_IOERR_CHECKRESERVEDLOCK; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = SectorSize,
    .xDeviceCharacteristics = DeviceCharacteristics,
};

int OpenDatabaseFile(const char* name, sqlite3_file* memory, int flags) {
  const bool writable = (flags & SQLITE_OPEN_READWRITE) != 0;
  SharedFile opened = OpenSharedFile(name, writable);
  if (!opened) {
    return FailureCode(SQLITE_CANTOPEN);
  }
  (new (memory) DatabaseFile(name, writable, std::move(opened)))->pMethods = &kDatabaseMethods;
  return SQLITE_OK;
}

int OpenLogForReading(DatabaseFile& database, const char* name, sqlite3_file* memory, int flags) {
  database.index = OpenIndexForReading(database.path);
  if (access(name, F_OK) != 0 && errno == ENOENT) {
    memory->pMethods = &kEmptyLogMethods;
    return SQLITE_OK;
  }
  return UsualVfs()->xOpen(UsualVfs(), name, memory, flags, nullptr);
}

// Logs and journals are never locked, so the usual VFS can have them.
int OpenAnyFile(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* memory, int flags,
                int* granted_flags) {
  memory->pMethods = nullptr;
  const auto grant = [&](int granted) {
    if (granted_flags != nullptr) {
      *granted_flags = granted;
    }
    return granted;
  };
  try {
    if ((flags & SQLITE_OPEN_MAIN_DB) != 0) {
      return OpenDatabaseFile(name, memory, grant(flags));
    }
    if ((flags & SQLITE_OPEN_WAL) != 0) {
      auto& database = *static_cast<DatabaseFile*>(sqlite3_database_file_object(name));
      if (!database.writable) {
        return OpenLogForReading(database, name, memory,
                                 grant(SQLITE_OPEN_WAL | SQLITE_OPEN_READONLY));
      }
    }
  } catch (const std::bad_alloc&) {
    return SQLITE_NOMEM;
  }
  return UsualVfs()->xOpen(UsualVfs(), name, memory, flags, granted_flags);
}

// For some locks SQLite waits by itself, for up to ten seconds, and then gives SQLITE_PROTOCOL.
// Short naps hand the waiting back to the caller, who can be cancelled.
int NapBriefly(sqlite3_vfs* /*vfs*/, int microseconds) {
  return UsualVfs()->xSleep(UsualVfs(), std::min(microseconds, 500));
}

}  // namespace

const char* VfsName() {
  static const char* const kName = [] {
    static sqlite3_vfs vfs = *UsualVfs();
    vfs.zName = "skep";
    vfs.szOsFile = std::max<int>(vfs.szOsFile, sizeof(DatabaseFile));
    vfs.xOpen = OpenAnyFile;
    vfs.xSleep = NapBriefly;
    sqlite3_vfs_register(&vfs, /*makeDflt=*/0);
    return vfs.zName;
  }();
  return kName;
}

bool IsOutdated(sqlite3* connection) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  const auto& index = static_cast<DatabaseFile*>(file)->index;
  return index && index->IsOutdated();
}

}  // namespace skep::sqlite
