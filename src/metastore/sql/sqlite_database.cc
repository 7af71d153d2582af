#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <mutex>
#include <span>
#include <system_error>
#include <thread>
#include <unordered_map>

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/forks.h"
#include "base/overloaded.h"
#include "base/process.h"
#include "fs/file_descriptor.h"
#include "fs/lock_file.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "metastore/intent.h"
#include "metastore/sql/schema.h"
#include "metastore/sql/space_reserve.h"
#include "metastore/sql/sql_database.h"
#include "metastore/sql/sqlite_vfs.h"
#include "skep/error.h"

namespace skep {
namespace {

// Short and even, since backing off would let a busy warehouse starve a process.
constexpr std::chrono::microseconds kBusyPause{500};

constexpr const char* kCheckPermissions =
    "Check the permissions of that directory and of the files in it.";

// A lock on one byte of a file.
struct ByteClaim final : Claim {
  std::unique_ptr<LockFile> file;
};

// Every call of SQLite is made under a ForkBarrier, since the library has mutexes of its own that a
// child would find locked for ever. So waiting is done here, and not in a busy handler.
class SqliteDatabase final : public SqlDatabase {
 public:
  SqliteDatabase(const std::string& path, std::string warehouse)
      : directory_(ParentPath(path)), path_(path), warehouse_(std::move(warehouse)) {}

  ~SqliteDatabase() override { Disconnect(); }

  bool Exists() override {
    const std::scoped_lock lock(mutex_);
    if (connection_ == nullptr && MakeLocalFileSystem()->Stat(path_)) {
      try {
        ConnectToWrite();
      } catch (const CannotWrite&) {
        Connect(/*writable=*/false);
      }
    }
    return connection_ != nullptr;
  }

  bool IsReadOnly() override {
    const std::scoped_lock lock(mutex_);
    return Exists() && !writable_ && !MayWrite();
  }

  std::int64_t SchemaVersion() override {
    const std::scoped_lock lock(mutex_);
    return Exists() && writable_ ? LatestSchemaVersion() : Version();
  }

  std::vector<SqlRow> Query(const char* sql,
                            std::initializer_list<SqlParameter> parameters = {}) override {
    const std::scoped_lock lock(mutex_);
    for (BusyWait::Wait wait(busy_wait(), path_); Exists(); wait.GoOnOrThrow()) {
      try {
        std::vector<SqlRow> rows = Run(Prepare(sql), parameters);
        if (!IsOutdated()) {
          return rows;
        }
      } catch (const Error&) {
        if (!IsOutdated()) {
          throw;
        }
      }
      Disconnect();
    }
    return {};
  }

  std::int64_t ExecuteEach(const char* sql, std::size_t count, const SqlBinder& bind) override {
    const std::scoped_lock lock(mutex_);
    const Prepared& statement = Prepare(sql);
    std::vector<SqlParameter> parameters;
    std::int64_t changed = 0;
    for (std::size_t i = 0; i < count; ++i) {
      bind(i, parameters);
      Run(statement, parameters);
      changed += sqlite3_changes64(connection_);
    }
    return changed;
  }

  void Define(const char* statement) override {
    const std::scoped_lock lock(mutex_);
    Execute(statement);
  }

  void Write(Durability durability, const std::function<void()>& work) override {
    const std::scoped_lock lock(mutex_);
    if (connection_ == nullptr || !writable_) {
      Disconnect();
      MakeDirectories(*MakeLocalFileSystem(), directory_);
      ConnectToWrite();
    }
    if (durability != durability_) {
      Execute(durability == Durability::kDurable ? "PRAGMA synchronous = FULL"
                                                 : "PRAGMA synchronous = NORMAL");
      durability_ = durability;
    }
    sync_failed_ = false;
    try {
      Transact(work);
    } catch (const Error& error) {
      if (sync_failed_ && !OverwriteFailedCommit()) {
        throw CommitUnknown(error);
      }
      throw;
    }
  }

  std::unique_ptr<Claim> TryClaim(std::int64_t id) override {
    const std::string path = path_ + "-claims";
    auto claim = std::make_unique<ByteClaim>();
    claim->file = LockFile::Open(path, O_RDWR | O_CREAT, 0666);
    if (!claim->file) {
      ThrowIoError("open", path);
    }
    if (claim->file->Set(LockFile::Mode::kExclusive, {id, 1})) {
      return claim;
    }
    if (errno != EAGAIN) {
      ThrowIoError("lock", path);
    }
    return nullptr;
  }

  std::int64_t Now() override { return NowMillis(); }

  std::unique_ptr<SpaceLoan> BorrowSpace() override {
    return reserve_.ReleaseIfDiskIsFull() ? std::make_unique<Loan>(*this) : nullptr;
  }

  void ShrinkLog() override {
    const std::scoped_lock lock(mutex_);
    const ForkBarrier barrier;
    if (connection_ != nullptr && writable_) {
      sqlite3_wal_checkpoint_v2(connection_, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
    }
  }

 private:
  struct Prepared {
    sqlite3_stmt* handle = nullptr;
    std::vector<int> indexes;  // Of $1, $2..., which SQLite numbers as it meets them.
  };

  class Loan final : public SpaceLoan {
   public:
    explicit Loan(SqliteDatabase& database) : database_(database) {}

    ~Loan() override {
      database_.ShrinkLog();
      database_.reserve_.Refill();
    }

   private:
    SqliteDatabase& database_;
  };

  // Repeats a call of SQLite for as long as another connection is in its way.
  template <class Call>
  void Persist(const Call& call) {
    for (BusyWait::Wait wait(busy_wait(), path_);; wait.GoOnOrThrow()) {
      {
        const ForkBarrier barrier;
        errno = 0;
        if (const int status = call(); status != SQLITE_BUSY && status != SQLITE_PROTOCOL) {
          return Require(status);
        }
      }
      std::this_thread::sleep_for(kBusyPause);
    }
  }

  std::vector<SqlRow> Run(const Prepared& statement, std::span<const SqlParameter> parameters) {
    std::vector<SqlRow> rows;
    Persist([&] {
      const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> running(statement.handle,
                                                                          sqlite3_reset);
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        Require(Bind(running.get(), statement.indexes.at(i), parameters[i]));
      }
      rows.clear();
      int status = SQLITE_OK;
      while ((status = sqlite3_step(running.get())) == SQLITE_ROW) {
        rows.push_back(ReadRow(running.get()));
      }
      return status == SQLITE_DONE ? SQLITE_OK : status;
    });
    return rows;
  }

  void Transact(const std::function<void()>& work) {
    Query("BEGIN IMMEDIATE");
    busy_wait().NoteTurn();
    try {
      work();
      Query("COMMIT");
    } catch (...) {
      const ForkBarrier barrier;
      sqlite3_exec(connection_, "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

  // A commit whose sync failed still lies whole in the log, where the next to recover the log would
  // find it. Any later commit takes its place.
  bool OverwriteFailedCommit() {
    try {
      Transact([&] {
        Query("UPDATE schema_version SET version = version + 1");
        Query("UPDATE schema_version SET version = version - 1");
      });
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  bool MayWrite() const {
    return access(directory_.c_str(), W_OK) == 0 &&
           (access(path_.c_str(), W_OK) == 0 || errno == ENOENT);
  }

  void ConnectToWrite() {
    if (!MayWrite()) {
      throw CannotWrite(fmt::format("the metastore in {} is read-only", directory_),
                        kCheckPermissions);
    }
    Connect(/*writable=*/true);
    reserve_.TopUp();
  }

  // One that cannot write stays unconnected if the tables have yet to be made.
  void Connect(bool writable) {
    try {
      Open(writable);
      const std::int64_t version = Version();
      if (version > LatestSchemaVersion()) {
        Migrate(*this, version, warehouse_);  // It refuses, and writes nothing.
      }
      if (!writable && version == 0) {
        return Disconnect();
      }
      if (writable && version < LatestSchemaVersion()) {
        Execute("PRAGMA journal_mode = WAL");
        // The first durable write will carry the schema to disk with it.
        Write(Durability::kOrdered, [&] { Migrate(*this, Version(), warehouse_); });
      }
      if (!warehouse_.empty()) {
        CheckWarehouse(*this, warehouse_, path_);
      }
    } catch (...) {
      Disconnect();
      throw;
    }
  }

  void Open(bool writable) {
    writable_ = writable;
    index_is_broken_ = false;
    durability_ = Durability::kOrdered;
    {
      const ForkBarrier barrier;
      const int mode = writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
      Require(sqlite3_open_v2(path_.c_str(), &connection_,
                              mode | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE,
                              sqlite::VfsName()));
    }
    Execute("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
    if (writable) {
      // The cache grows only as it is used. It lets a large write change each page once.
      Execute("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536");
      Execute("PRAGMA secure_delete = ON");  // A statement's text may have to be erased for good.
    }
  }

  bool IsOutdated() const {
    if (writable_) {
      return false;
    }
    const ForkBarrier barrier;
    return index_is_broken_ || sqlite::IsOutdated(connection_);
  }

  void Disconnect() {
    const ForkBarrier barrier;
    for (const auto& [sql, statement] : statements_) {
      sqlite3_finalize(statement.handle);
    }
    statements_.clear();
    sqlite3_close(connection_);
    connection_ = nullptr;
  }

  std::int64_t Version() {
    if (Query("SELECT 1 FROM sqlite_schema WHERE name = 'schema_version'").empty()) {
      return 0;
    }
    return Query("SELECT version FROM schema_version").at(0).Integer(0);
  }

  void Execute(const char* sql) {
    Persist([&] { return sqlite3_exec(connection_, sql, nullptr, nullptr, nullptr); });
  }

  const Prepared& Prepare(const char* sql) {
    Prepared& statement = statements_[sql];
    if (statement.handle == nullptr) {
      Persist([&] { return sqlite3_prepare_v2(connection_, sql, -1, &statement.handle, nullptr); });
      for (int number = 1; number <= sqlite3_bind_parameter_count(statement.handle); ++number) {
        statement.indexes.push_back(
            sqlite3_bind_parameter_index(statement.handle, fmt::format("${}", number).c_str()));
      }
    }
    return statement;
  }

  static int Bind(sqlite3_stmt* statement, int index, const SqlParameter& parameter) {
    // A null pointer would bind NULL.
    const auto start = [](std::string_view text) { return text.empty() ? "" : text.data(); };
    return std::visit(
        Overloaded{
            [&](std::monostate) { return sqlite3_bind_null(statement, index); },
            [&](std::int64_t value) { return sqlite3_bind_int64(statement, index, value); },
            [&](std::string_view text) {
              return sqlite3_bind_text64(statement, index, start(text), text.size(), nullptr,
                                         SQLITE_UTF8);
            },
            [&](SqlBytes value) {
              return sqlite3_bind_blob64(statement, index, start(value.bytes), value.bytes.size(),
                                         nullptr);
            },
        },
        parameter);
  }

  static SqlRow ReadRow(sqlite3_stmt* statement) {
    std::vector<SqlRow::Cell> cells(static_cast<std::size_t>(sqlite3_column_count(statement)));
    for (int i = 0; i < std::ssize(cells); ++i) {
      const int type = sqlite3_column_type(statement, i);
      if (type == SQLITE_INTEGER) {
        cells[i] = sqlite3_column_int64(statement, i);
      } else if (type != SQLITE_NULL) {
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, i));
        cells[i] = std::string(bytes, bytes + sqlite3_column_bytes(statement, i));
      }
    }
    return SqlRow(std::move(cells));
  }

  void Require(int status) {
    if (status == SQLITE_OK) {
      return;
    }
    const int cause = sqlite3_extended_errcode(connection_);
    sync_failed_ = cause == SQLITE_IOERR_FSYNC || cause == SQLITE_IOERR_DIR_FSYNC;
    // A writer died while it was changing the index, which a reader cannot mend.
    index_is_broken_ = cause == SQLITE_READONLY_RECOVERY || cause == SQLITE_READONLY_CANTINIT;
    std::string reason = sqlite3_errmsg(connection_);
    const int error = sqlite3_system_errno(connection_);
    if (error != 0 && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN)) {
      reason += fmt::format(" ({})", std::generic_category().message(error));
    }
    const std::string message = fmt::format("cannot use the metastore {}: {}", path_, reason);
    if (status == SQLITE_FULL ||
        (status == SQLITE_IOERR && !sync_failed_ && (error == ENOSPC || error == EDQUOT))) {
      throw CannotWrite(message, "Free some space, then run the statement again.");
    }
    if (writable_ && (status == SQLITE_CANTOPEN || status == SQLITE_READONLY)) {
      throw CannotWrite(message, kCheckPermissions);
    }
    throw Error(ErrorCode::kMetastore, message);
  }

  const std::string directory_;
  const std::string path_;
  const std::string warehouse_;
  const SpaceReserve reserve_{path_};
  std::recursive_mutex mutex_;
  sqlite3* connection_ = nullptr;
  bool writable_ = false;
  // These two are about the latest failure.
  bool sync_failed_ = false;
  bool index_is_broken_ = false;
  Durability durability_ = Durability::kOrdered;
  std::unordered_map<const char*, Prepared> statements_;
};

}  // namespace

std::unique_ptr<SqlDatabase> OpenSqlite(const std::string& path, const std::string& warehouse) {
  return std::make_unique<SqliteDatabase>(path, warehouse);
}

}  // namespace skep
