// The thin layer under the metastore's rules: all that differs between SQL databases.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "metastore/busy_wait.h"

namespace skep {

struct SqlBytes {
  std::string_view bytes;
};

using SqlParameter = std::variant<std::monostate, std::int64_t, std::string_view, SqlBytes>;

// Sets `parameters` to those of one run of a statement. Their text must outlive the run.
using SqlBinder = std::function<void(std::size_t run, std::vector<SqlParameter>& parameters)>;

// An id or an enumerator, as it is stored.
template <class Enum>
std::int64_t Stored(Enum value) {
  return static_cast<std::int64_t>(value);
}

class SqlRow {
 public:
  using Cell = std::variant<std::monostate, std::int64_t, std::string>;

  explicit SqlRow(std::vector<Cell> cells) : cells_(std::move(cells)) {}

  bool IsNull(std::size_t column) const { return cells_.at(column).index() == 0; }
  std::int64_t Integer(std::size_t column) const { return std::get<1>(cells_.at(column)); }
  std::optional<std::int64_t> OptionalInteger(std::size_t column) const {
    return IsNull(column) ? std::nullopt : std::optional(Integer(column));
  }
  const std::string& Text(std::size_t column) const { return std::get<2>(cells_.at(column)); }

 private:
  std::vector<Cell> cells_;
};

enum class Durability {
  kOrdered,  // A power cut may lose it, but only together with everything after it.
  kDurable,
};

// Proof of life. The database takes it back by itself when its holder dies.
class Claim {
 public:
  virtual ~Claim() = default;
};

// A Write had no effect, for lack of permission or of space. Queries still work.
class CannotWrite : public Error {
 public:
  CannotWrite(const std::string& message, std::string remedy)
      : Error(ErrorCode::kMetastore, message, std::move(remedy)) {}
};

// Space that was set aside for a full disk, and is set aside again when this is destroyed.
class SpaceLoan {
 public:
  virtual ~SpaceLoan() = default;
};

// One connection. Threads take turns at it. Failures throw kMetastore, and waits for other
// connections end as the BusyWait says.
class SqlDatabase {
 public:
  virtual ~SqlDatabase() = default;

  // False until the first Write, by anyone.
  virtual bool Exists() = 0;
  virtual bool IsReadOnly() = 0;
  // Older than the latest only while this connection cannot write, and so cannot migrate it.
  virtual std::int64_t SchemaVersion() = 0;

  // `sql` is a literal that SQLite and PostgreSQL both take, with $1, $2... for the parameters.
  // Gives no rows unless Exists().
  virtual std::vector<SqlRow> Query(const char* sql,
                                    std::initializer_list<SqlParameter> parameters = {}) = 0;

  // These two only inside Write. The first runs a statement `count` times, without a round trip for
  // each, and returns how many rows it changed in all. The second takes DDL in SQLite's dialect.
  virtual std::int64_t ExecuteEach(const char* sql, std::size_t count, const SqlBinder& bind) = 0;
  virtual void Define(const char* statement) = 0;

  // Runs the queries of `work` as one transaction, while no other writer runs. If it throws, the
  // transaction had no effect, unless the error is kCommitUnknown.
  virtual void Write(Durability durability, const std::function<void()>& work) = 0;

  // Null if another claim on `id` stands, in this process or any other.
  virtual std::unique_ptr<Claim> TryClaim(std::int64_t id) = 0;
  // For a database whose claims can end before their holders do. The first throws kAborted if this
  // connection's have. The second waits until any other holder who has lost one must know it.
  virtual void ConfirmClaims() {}
  virtual void OutwaitLostClaims() {}

  // Milliseconds since 1970, by a clock that all who use the database share.
  virtual std::int64_t Now() = 0;

  // Null unless the disk is full and some space had been set aside. Not inside Write.
  virtual std::unique_ptr<SpaceLoan> BorrowSpace() { return nullptr; }

  // Empties the database's log, unless another connection is using it just now. Not inside Write.
  virtual void ShrinkLog() {}

  BusyWait& busy_wait() { return busy_wait_; }

 private:
  BusyWait busy_wait_;
};

// Both refuse a metastore that was made for another warehouse. `warehouse` is empty if the file
// lies inside it, and so moves with it.
std::unique_ptr<SqlDatabase> OpenSqlite(const std::string& path, const std::string& warehouse);
std::unique_ptr<SqlDatabase> OpenPostgres(const std::string& url, const std::string& warehouse);

}  // namespace skep
