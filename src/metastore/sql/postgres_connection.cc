#include "metastore/sql/postgres_connection.h"

#include <endian.h>
#include <poll.h>

#include <cstdlib>

#include <fmt/format.h>

#include "base/overloaded.h"
#include "base/strings.h"
#include "base/transformed.h"
#include "skep/error.h"

namespace skep {
namespace {

constexpr Oid kInferredOid = 0;
constexpr Oid kBooleanOid = 16;
constexpr Oid kByteaOid = 17;
constexpr Oid kBigIntOid = 20;
constexpr Oid kIntegerOid = 23;
constexpr int kBinaryFormat = 1;

std::int64_t DecodeBigEndian(std::string_view bytes) {
  std::int64_t number = static_cast<unsigned char>(bytes[0]) >= 0x80 ? -1 : 0;
  for (const char byte : bytes) {
    number = (number << 8) | static_cast<unsigned char>(byte);
  }
  return number;
}

SqlRow ReadPostgresRow(const Libpq& pq, const PGresult* result, int row) {
  std::vector<SqlRow::Cell> cells(static_cast<std::size_t>(pq.PQnfields(result)));
  for (int i = 0; i < std::ssize(cells); ++i) {
    if (pq.PQgetisnull(result, row, i) != 0) {
      continue;
    }
    const std::string_view bytes(pq.PQgetvalue(result, row, i), pq.PQgetlength(result, row, i));
    const Oid type = pq.PQftype(result, i);
    if (type == kBigIntOid || type == kIntegerOid || type == kBooleanOid) {
      cells[i] = DecodeBigEndian(bytes);
    } else {
      cells[i] = std::string(bytes);
    }
  }
  return SqlRow(std::move(cells));
}

// libpq's complaints about a URL quote it, password and all.
void CheckUrlSyntax(const Libpq& pq, const PostgresUrl& url) {
  PQconninfoOption* options = pq.PQconninfoParse(url.for_libpq.c_str(), nullptr);
  if (options == nullptr) {
    throw Error(ErrorCode::kMetastore,
                "the metastore's URL is malformed, or has a parameter that libpq does not know",
                "Write postgresql://USER@HOST:PORT/DATABASE, with special characters as %XX.");
  }
  pq.PQconninfoFree(options);
}

}  // namespace

// Parameters as libpq takes them. It points into the text that it was given.
class PostgresConnection::Bindings {
 public:
  explicit Bindings(std::span<const SqlParameter> parameters) : numbers_(parameters.size()) {
    const auto add_bytes = [&](std::string_view bytes) {
      Add(kByteaOid, bytes.empty() ? "" : bytes.data(), bytes.size());
    };
    for (const SqlParameter& parameter : parameters) {
      std::visit(Overloaded{
                     [&](std::monostate) { Add(kInferredOid, nullptr, 0); },
                     [&](std::int64_t value) {
                       std::uint64_t& number = numbers_[types.size()];
                       number = htobe64(value);
                       Add(kBigIntOid, reinterpret_cast<const char*>(&number), sizeof number);
                     },
                     [&](std::string_view text) { add_bytes(text); },
                     [&](SqlBytes value) { add_bytes(value.bytes); },
                 },
                 parameter);
    }
  }

  int size() const { return static_cast<int>(types.size()); }

  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;

 private:
  void Add(Oid type, const char* value, std::size_t length) {
    types.push_back(type);
    values.push_back(value);
    lengths.push_back(static_cast<int>(length));
    formats.push_back(kBinaryFormat);
  }

  std::vector<std::uint64_t> numbers_;
};

PostgresConnection::PostgresConnection(const PostgresUrl& url)
    : shown_(url.shown), connection_(nullptr, pq_.PQfinish) {
  CheckUrlSyntax(pq_, url);
  // The URL comes last, so that it overrides the rest. A server that has gone is given up on within
  // a minute.
  const char* timeout = std::getenv("PGCONNECT_TIMEOUT");
  using Option = std::pair<const char*, const char*>;
  const std::vector<Option> options = {{"fallback_application_name", "skep"},
                                       {"connect_timeout", timeout != nullptr ? timeout : "10"},
                                       {"keepalives_idle", "20"},
                                       {"keepalives_interval", "5"},
                                       {"tcp_user_timeout", "45000"},
                                       {"dbname", url.for_libpq.c_str()},
                                       {nullptr, nullptr}};
  const std::vector<const char*> keys = Transformed(options, &Option::first);
  const std::vector<const char*> values = Transformed(options, &Option::second);
  const ForkBarrier barrier;
  connection_.reset(pq_.PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1));
  if (IsBroken()) {
    Fail();
  }
  hidden_socket_.emplace(pq_.PQsocket(connection_.get()));
  pq_.PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
}

bool PostgresConnection::IsBroken() const {
  return pq_.PQstatus(connection_.get()) != CONNECTION_OK;
}

bool PostgresConnection::HasNews() const {
  pollfd watched = {.fd = pq_.PQsocket(connection_.get()), .events = POLLIN};
  return poll(&watched, 1, 0) != 0;
}

void PostgresConnection::RunScript(const std::string& sql) {
  Accept(pq_.PQexec(connection_.get(), sql.c_str()));
}

std::vector<SqlRow> PostgresConnection::Query(const char* sql,
                                              std::span<const SqlParameter> parameters) {
  const Bindings bindings(parameters);
  const Reply reply = Accept(pq_.PQexecPrepared(
      connection_.get(), Prepare(sql, bindings).c_str(), bindings.size(), bindings.values.data(),
      bindings.lengths.data(), bindings.formats.data(), kBinaryFormat));
  const int count = pq_.PQntuples(reply.get());
  std::vector<SqlRow> rows;
  rows.reserve(count);
  for (int row = 0; row < count; ++row) {
    rows.push_back(ReadPostgresRow(pq_, reply.get(), row));
  }
  return rows;
}

std::int64_t PostgresConnection::ExecuteEach(const char* sql, std::size_t count,
                                             const SqlBinder& bind) {
  constexpr std::size_t kPipelineLength = 1000;
  std::vector<SqlParameter> parameters;
  std::int64_t changed = 0;
  try {
    for (std::size_t i = 0; i < count; ++i) {
      bind(i, parameters);
      const Bindings bindings(parameters);
      const std::string& name = Prepare(sql, bindings);
      if (pq_.PQenterPipelineMode(connection_.get()) == 0 ||
          pq_.PQsendQueryPrepared(connection_.get(), name.c_str(), bindings.size(),
                                  bindings.values.data(), bindings.lengths.data(),
                                  bindings.formats.data(), kBinaryFormat) == 0) {
        Fail();
      }
      if ((i + 1) % kPipelineLength == 0 || i + 1 == count) {
        changed += AwaitPipeline();
      }
    }
  } catch (...) {
    Break();  // Later replies could be taken for those of other statements.
    throw;
  }
  return changed;
}

std::int64_t PostgresConnection::AwaitPipeline() {
  if (pq_.PQpipelineSync(connection_.get()) == 0) {
    Fail();
  }
  std::int64_t changed = 0;
  Reply reply = Accept(pq_.PQgetResult(connection_.get()));
  while (pq_.PQresultStatus(reply.get()) != PGRES_PIPELINE_SYNC) {
    changed += ParseInt64(pq_.PQcmdTuples(reply.get())).value_or(0);
    reply.reset(pq_.PQgetResult(connection_.get()));  // A null result ends each statement's.
    reply = Accept(pq_.PQgetResult(connection_.get()));
  }
  if (pq_.PQexitPipelineMode(connection_.get()) == 0) {
    Fail();
  }
  return changed;
}

const std::string& PostgresConnection::Prepare(const char* sql, const Bindings& bindings) {
  auto found = statement_names_.find(sql);
  if (found == statement_names_.end()) {
    std::string name = fmt::format("s{}", statement_names_.size());
    Accept(pq_.PQprepare(connection_.get(), name.c_str(), sql, bindings.size(),
                         bindings.types.data()));
    found = statement_names_.emplace(sql, std::move(name)).first;
  }
  return found->second;
}

PostgresConnection::Reply PostgresConnection::Accept(PGresult* result) {
  Reply reply(result, pq_.PQclear);
  const ExecStatusType status = pq_.PQresultStatus(result);
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK && status != PGRES_PIPELINE_SYNC) {
    Fail(result);
  }
  return reply;
}

void PostgresConnection::Fail(const PGresult* result) const {
  constexpr std::string_view kLockNotAvailable = "55P03";
  if (const char* state = pq_.PQresultErrorField(result, PG_DIAG_SQLSTATE);
      state != nullptr && state == kLockNotAvailable) {
    throw LockNotAvailable(shown_);
  }
  const char* message = pq_.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  if (message == nullptr) {
    message = connection_ ? pq_.PQerrorMessage(connection_.get()) : "the connection was lost";
  }
  const std::string_view lines = message;
  throw Error(
      ErrorCode::kMetastore,
      fmt::format("cannot use the metastore {}: {}", shown_, lines.substr(0, lines.find('\n'))),
      IsBroken()
          ? "Check that the server is up and lets this user in, then run the statement again."
          : "");
}

}  // namespace skep
