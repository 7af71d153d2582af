// One connection to a PostgreSQL server, with its prepared statements.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/forks.h"
#include "metastore/sql/libpq.h"
#include "metastore/sql/postgres_url.h"
#include "metastore/sql/sql_database.h"

namespace skep {

// The server's lock_timeout ended a statement.
class LockNotAvailable : public MetastoreBusy {
 public:
  using MetastoreBusy::MetastoreBusy;
};

// For one thread at a time. Failures throw kMetastore, and never show the password. Values travel
// in binary, as BIGINT or BYTEA.
class PostgresConnection {
 public:
  explicit PostgresConnection(const PostgresUrl& url);

  // Once it has broken it stays so, and the server ends its session.
  bool IsBroken() const;
  void Break() { connection_.reset(); }
  // Whether the server has spoken unasked, as it does to end a session. Does not wait.
  bool HasNews() const;

  // Any number of statements, with no parameters.
  void RunScript(const std::string& sql);
  // These two are as in SqlDatabase.
  std::vector<SqlRow> Query(const char* sql, std::span<const SqlParameter> parameters = {});
  std::int64_t ExecuteEach(const char* sql, std::size_t count, const SqlBinder& bind);

 private:
  class Bindings;
  using Reply = std::unique_ptr<PGresult, void (*)(PGresult*)>;

  const std::string& Prepare(const char* sql, const Bindings& bindings);
  std::int64_t AwaitPipeline();
  Reply Accept(PGresult* result);
  [[noreturn]] void Fail(const PGresult* result = nullptr) const;

  const Libpq& pq_ = Libpq::Get();
  const std::string shown_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  std::optional<HiddenFromChildren> hidden_socket_;
  std::unordered_map<const char*, std::string> statement_names_;
};

}  // namespace skep
