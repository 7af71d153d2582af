// The metastore in PostgreSQL, which several hosts can share.
//
// 1. A Write holds an advisory lock until it commits, so writers take turns as they do in SQLite.
// 2. A claim is an advisory lock of the session, which the server drops with the connection.
// 3. So a claim can be lost by a process that lives on. No new connection is made until it has let
//    go of all its claims, which keeps it from acting in the metastore for what is now another's.
// 4. It takes no step on files without having heard from the server within kLease. Whoever adopts
//    its steps first waits for kGrace, which is longer.

#include <chrono>
#include <mutex>
#include <set>
#include <thread>

#include <fmt/format.h>

#include "base/process.h"
#include "metastore/intent.h"
#include "metastore/sql/postgres_connection.h"
#include "metastore/sql/schema.h"
#include "metastore/sql/sql_database.h"

namespace skep {
namespace {

constexpr std::chrono::milliseconds kLease{500};
constexpr std::chrono::seconds kGrace{3};

// The timeouts free the locks of a host that has vanished, or has stopped in the middle of a Write.
// A wait for a lock is cut short, so that the caller can choose whether to go on with it.
// Every query has an index, and a plan that was made for an empty table may outlive its emptiness.
constexpr std::string_view kSessionSettings = R"(
    SET search_path = "{}";
    SET lock_timeout = '250ms';
    SET idle_in_transaction_session_timeout = '1min';
    SET tcp_keepalives_idle = 30;
    SET tcp_keepalives_interval = 10;
    SET tcp_keepalives_count = 3;
    SET enable_seqscan = off;
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off')";

// Lets those who may use the metastore use the tables that this transaction has added to it.
constexpr const char* kExtendGrants = R"(
    DO $$ DECLARE item record; BEGIN
      FOR item IN
        SELECT added.oid::regclass AS name, privilege_type,
               CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee
        FROM pg_class model, aclexplode(coalesce(model.relacl, acldefault('r', model.relowner))),
             pg_class added
        WHERE model.oid = 'transactions'::regclass AND added.relnamespace = model.relnamespace
          AND added.relkind IN ('r', 'v')
          AND added.xmin::text::bigint = txid_current() % 4294967296
      LOOP
        EXECUTE format('GRANT %s ON %s TO %s', item.privilege_type, item.name, item.grantee);
      END LOOP;
    END $$)";

// Text is BYTEA, since names need not be UTF-8 and must sort by their bytes.
std::string InPostgresDialect(std::string statement) {
  constexpr std::pair<std::string_view, std::string_view> kWords[] = {
      {" AUTOINCREMENT", ""},
      {"INTEGER PRIMARY KEY", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"},
      {"INTEGER", "BIGINT"},
      {"TEXT", "BYTEA"},
      {"BLOB", "BYTEA"},
      {" WITHOUT ROWID", ""}};
  for (const auto& [word, replacement] : kWords) {
    for (std::size_t at = 0; (at = statement.find(word, at)) != std::string::npos;) {
      statement.replace(at, word.size(), replacement);
    }
  }
  return statement;
}

// Advisory locks belong to a whole database, which may hold several metastores. This is FNV-1a,
// and all who share a metastore must agree on it.
std::int32_t LockSpaceOf(std::string_view schema) {
  std::uint32_t hash = 2'166'136'261U;
  for (const char c : schema) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 16'777'619U;
  }
  return static_cast<std::int32_t>(hash >> 2);
}

class PostgresDatabase final : public SqlDatabase {
 public:
  PostgresDatabase(PostgresUrl url, std::string warehouse)
      : url_(std::move(url)),
        warehouse_(std::move(warehouse)),
        lock_space_(LockSpaceOf(url_.schema)) {}

  bool Exists() override {
    const std::scoped_lock lock(mutex_);
    Connect();
    if (!exists_ && Version() > 0) {
      SetUp();
    }
    return exists_;
  }

  bool IsReadOnly() override {
    const std::scoped_lock lock(mutex_);
    return Exists() && read_only_;
  }

  std::int64_t SchemaVersion() override {
    const std::scoped_lock lock(mutex_);
    if (Exists() && version_ < LatestSchemaVersion()) {
      version_ = Version();
    }
    return version_;
  }

  std::vector<SqlRow> Query(const char* sql,
                            std::initializer_list<SqlParameter> parameters = {}) override {
    const std::scoped_lock lock(mutex_);
    if (!Exists()) {
      return {};
    }
    return Persist([&] { return connection_->Query(sql, parameters); });
  }

  std::int64_t ExecuteEach(const char* sql, std::size_t count, const SqlBinder& bind) override {
    const std::scoped_lock lock(mutex_);
    return connection_->ExecuteEach(sql, count, bind);
  }

  void Define(const char* statement) override {
    const std::scoped_lock lock(mutex_);
    connection_->RunScript(InPostgresDialect(statement));
  }

  void Write(Durability durability, const std::function<void()>& work) override {
    const std::scoped_lock lock(mutex_);
    if (!Exists()) {
      SetUp();
    }
    if (read_only_) {
      throw CannotWrite(fmt::format("the metastore {} is read-only", url_.shown),
                        "Connect to the primary server, as a user who may change its tables.");
    }
    Transact(durability, work);
  }

  std::unique_ptr<Claim> TryClaim(std::int64_t id) override {
    const std::scoped_lock lock(mutex_);
    Connect();
    // The server would grant a session the same lock twice.
    if (claims_.contains(id) || !CallOnClaim("SELECT pg_try_advisory_lock($1)", id)) {
      return nullptr;
    }
    claims_.insert(id);
    return std::make_unique<AdvisoryClaim>(*this, id);
  }

  void ConfirmClaims() override {
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (claims_.empty()) {
      return;
    }
    if (connection_->IsBroken() || connection_->HasNews() || now - confirmed_ >= kLease) {
      if (!Ping()) {
        throw ConnectionLost(ErrorCode::kAborted);
      }
      confirmed_ = now;
    }
  }

  void OutwaitLostClaims() override { std::this_thread::sleep_for(kGrace); }

  std::int64_t Now() override {
    const std::scoped_lock lock(mutex_);
    return NowMillis() + clock_offset_;
  }

 private:
  class AdvisoryClaim final : public Claim {
   public:
    AdvisoryClaim(PostgresDatabase& database, std::int64_t id) : database_(database), id_(id) {}
    ~AdvisoryClaim() override { database_.Release(id_); }

   private:
    PostgresDatabase& database_;
    const std::int64_t id_;
  };

  // Repeats a request for as long as another's lock is in its way. Inside a transaction the first
  // failure is final.
  template <class Request>
  std::invoke_result_t<Request> Persist(const Request& request) {
    for (BusyWait::Wait wait(busy_wait(), url_.shown);; wait.GoOnOrThrow()) {
      try {
        return request();
      } catch (const LockNotAvailable&) {
        if (transaction_) {
          throw;
        }
      }
    }
  }

  bool CallOnClaim(const char* sql, std::int64_t id) {
    const SqlParameter key = (std::int64_t{lock_space_} << 32) + id;
    return connection_->Query(sql, {&key, 1}).at(0).Integer(0) != 0;
  }

  void Release(std::int64_t id) {
    const std::scoped_lock lock(mutex_);
    claims_.erase(id);
    try {
      CallOnClaim("SELECT pg_advisory_unlock($1)", id);
    } catch (const Error&) {
      connection_->Break();
    }
  }

  Error ConnectionLost(ErrorCode code) const {
    return {code,
            fmt::format("the connection to the metastore {} was lost, and the statement's locks "
                        "with it",
                        url_.shown),
            "Check that the server is up, then run the statement again."};
  }

  bool Ping() {
    try {
      connection_->Query("SELECT 1");
      return true;
    } catch (const Error&) {
      connection_->Break();
      return false;
    }
  }

  void Connect() {
    const bool is_idle = claims_.empty() && !transaction_;
    // The server may have ended an idle session long ago, which should fail no statement.
    if (connection_ && is_idle && !connection_->IsBroken() && connection_->HasNews()) {
      Ping();
    }
    if (connection_ && !connection_->IsBroken()) {
      return;
    }
    if (!is_idle) {
      throw ConnectionLost(ErrorCode::kMetastore);
    }
    auto connection = std::make_unique<PostgresConnection>(url_);
    connection->RunScript(fmt::format(kSessionSettings, url_.schema));
    const auto clock =
        connection->Query("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint");
    clock_offset_ = clock.at(0).Integer(0) - NowMillis();
    connection_ = std::move(connection);
    exists_ = false;
  }

  // Looks in the catalog by a query, since the server's cache of names may not yet know of a
  // metastore that another has just made. One that this user may not see must not pass for none.
  std::int64_t Version() {
    const SqlParameter schema = std::string_view(url_.schema);
    const auto found = connection_->Query(
        "SELECT has_schema_privilege(n.oid, 'USAGE') FROM pg_class c "
        "JOIN pg_namespace n ON n.oid = relnamespace "
        "WHERE relname = 'schema_version' AND nspname = convert_from($1, 'UTF8')::name",
        {&schema, 1});
    if (found.empty()) {
      return 0;
    }
    if (found[0].Integer(0) == 0) {
      throw Error(ErrorCode::kMetastore,
                  fmt::format("this user may not use the metastore {}", url_.shown),
                  fmt::format("Grant it USAGE on the schema {}.", url_.schema));
    }
    const auto rows =
        Persist([&] { return connection_->Query("SELECT version FROM schema_version"); });
    return rows.at(0).Integer(0);
  }

  void MakeSchema() {
    // Asked first, since IF NOT EXISTS would still need the right to create schemas.
    const SqlParameter schema = std::string_view(url_.schema);
    if (connection_
            ->Query("SELECT 1 FROM pg_namespace WHERE nspname = convert_from($1, 'UTF8')::name",
                    {&schema, 1})
            .empty()) {
      connection_->RunScript(fmt::format("CREATE SCHEMA \"{}\"", url_.schema));
    }
  }

  bool MayOnlyRead() {
    const auto rows = connection_->Query(
        "SELECT current_setting('transaction_read_only') = 'on' "
        "OR NOT has_table_privilege('transactions', 'INSERT')");
    return rows.at(0).Integer(0) != 0;
  }

  // Makes or migrates the tables if need be. One who may only read goes on with older ones.
  void SetUp() {
    exists_ = true;
    try {
      version_ = Version();
      if (version_ > LatestSchemaVersion()) {
        Migrate(*this, version_, warehouse_);  // It refuses, and writes nothing.
      }
      read_only_ = version_ > 0 && MayOnlyRead();
      if (!read_only_ && version_ < LatestSchemaVersion()) {
        // The first durable write will carry the schema to disk with it.
        Transact(Durability::kOrdered, [&] {
          MakeSchema();
          const std::int64_t found = Version();
          Migrate(*this, found, warehouse_);
          if (found > 0) {
            connection_->RunScript(kExtendGrants);
          }
        });
        version_ = LatestSchemaVersion();
      }
      CheckWarehouse(*this, warehouse_, url_.shown);
    } catch (const Error& error) {
      exists_ = false;
      // Whether the tables were made or not, no statement has taken effect.
      if (error.code() == ErrorCode::kCommitUnknown) {
        throw ConnectionLost(ErrorCode::kMetastore);
      }
      throw;
    }
  }

  void Begin(Durability durability) {
    // Once it has its turn, only a lock of someone other than Skep can hold it up.
    const auto limit = std::chrono::milliseconds(busy_wait().limit());
    const std::string script = fmt::format(
        "BEGIN ISOLATION LEVEL READ COMMITTED; {} SELECT pg_advisory_xact_lock({}, 0); "
        "SET LOCAL lock_timeout = {}",
        durability == Durability::kOrdered ? "SET LOCAL synchronous_commit = off;" : "",
        lock_space_, std::min<std::int64_t>(limit.count(), INT32_MAX));
    Persist([&] {
      try {
        connection_->RunScript(script);
      } catch (...) {
        RollBack();
        throw;
      }
    });
    busy_wait().NoteTurn();
  }

  void Transact(Durability durability, const std::function<void()>& work) {
    Begin(durability);
    transaction_ = true;
    try {
      work();
    } catch (...) {
      transaction_ = false;
      RollBack();
      throw;
    }
    transaction_ = false;
    try {
      connection_->RunScript("COMMIT");
    } catch (const Error& error) {
      // The server may have committed before it failed, or before its answer was lost.
      connection_->Break();
      throw CommitUnknown(error);
    }
  }

  void RollBack() {
    try {
      connection_->RunScript("ROLLBACK");
    } catch (const Error&) {
      connection_->Break();
    }
  }

  const PostgresUrl url_;
  const std::string warehouse_;
  const std::int32_t lock_space_;
  std::recursive_mutex mutex_;
  std::unique_ptr<PostgresConnection> connection_;
  bool exists_ = false;
  bool read_only_ = false;
  bool transaction_ = false;
  std::int64_t version_ = 0;
  std::set<std::int64_t> claims_;
  std::chrono::steady_clock::time_point confirmed_;  // The session was alive then, or later.
  std::int64_t clock_offset_ = 0;                    // Of the server's from ours, in milliseconds.
};

}  // namespace

std::unique_ptr<SqlDatabase> OpenPostgres(const std::string& url, const std::string& warehouse) {
  return std::make_unique<PostgresDatabase>(ParsePostgresUrl(url), warehouse);
}

}  // namespace skep
