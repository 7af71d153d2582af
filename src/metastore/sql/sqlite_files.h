// The two files of a SQLite database that are locked: the database itself, and the index of its
// write-ahead log. They are locked at the bytes, and in the order, that every SQLite uses (see
// sqlite.org/walformat.html), so other programs can share them. Functions that return an int give
// one of SQLite's result codes.
#pragma once

#include <memory>
#include <string>

#include "fs/lock_file.h"

namespace skep::sqlite {

// Closing a descriptor ends every POSIX lock that the process has on the file, and the host may
// have the same database open through SQLite's usual locks. So this unlocks the file at once, but
// keeps it open, for reuse, for as long as anybody has a lock on it.
struct CloseWhenSafe {
  void operator()(LockFile* file) const;
};
using SharedFile = std::unique_ptr<LockFile, CloseWhenSafe>;

// A writable file is created if need be. Null, with errno set, on failure.
SharedFile OpenSharedFile(const std::string& path, bool writable, mode_t permissions = 0644);

// SQLITE_FULL if errno says that there is no room, and else `otherwise`.
int FailureCode(int otherwise);

// One connection's lock on the database file. Levels are SQLITE_LOCK_*.
class DatabaseLock {
 public:
  explicit DatabaseLock(const LockFile& file) : file_(file) {}

  int Raise(int level);
  int Lower(int level);
  int IsReservedByAnyone(int& reserved) const;

 private:
  const LockFile& file_;
  int level_ = 0;
};

class LogIndex {
 public:
  virtual ~LogIndex() = default;

  // These two are SQLite's xShmMap and xShmLock.
  virtual int Map(int region, int size, bool extend, void volatile*& memory) = 0;
  virtual int Lock(int first, int count, int flags) = 0;
  // Whether the database may have changed under it, so that nothing read through it can be trusted.
  virtual bool IsOutdated() const = 0;
};

std::string IndexPath(const std::string& database);

// Joins the connections that use the index, or else starts it afresh.
int OpenIndexForWriting(const std::string& database, std::unique_ptr<LogIndex>& index);

// Changes no file. If nobody is keeping the shared index up to date, the result is a private one in
// memory, which holds back no writer and so can become outdated. The caller must have a shared lock
// on the database, and must not have opened the log yet.
std::unique_ptr<LogIndex> OpenIndexForReading(const std::string& database);

}  // namespace skep::sqlite
