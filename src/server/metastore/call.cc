#include "server/metastore/call.h"

#include "base/strings.h"
#include "metastore/connect/connect.h"
#include "metastore/history.h"
#include "settings/given_settings.h"
#include "table/commit/locking.h"
#include "table/commit/publication.h"

namespace skep::hms {

ServerResources::ServerResources(const server::ServerContext& server_context)
    : context(server_context),
      owner_(NewSession()),
      transactions(*owner_->metastore->clients(),
                   owner_->variables.settings.Number("hive.txn.timeout")) {}

std::unique_ptr<SessionState> ServerResources::NewSession() const {
  return std::make_unique<SessionState>(
      ResolveWarehouseAddress(context.warehouse, context.metastore, SettingsOf(context.settings)),
      SessionOptions{
          .settings = context.settings,
          .on_message = [this](MessageKind, const std::string& text) { context.log(text); },
          .confinement = SessionConfinement{context.allowed_paths, context.private_paths}});
}

std::unique_ptr<SessionState> ServerResources::Borrow() {
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    std::unique_ptr<SessionState> session = std::move(idle_.back());
    idle_.pop_back();
    return session;
  }
  std::unique_ptr<SessionState> session = NewSession();
  session->metastore->clients()->PassClientLocks();
  return session;
}

void ServerResources::GiveBack(std::unique_ptr<SessionState> session) {
  constexpr std::size_t kMostIdle = 16;
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMostIdle) {
    idle_.push_back(std::move(session));
  }
}

MetastoreCall::MetastoreCall(ServerResources& shared, std::string& connection_user)
    : user(connection_user), resources_(shared), session_(shared.Borrow()) {}

MetastoreCall::~MetastoreCall() {
  statement_.reset();
  resources_.GiveBack(std::move(session_));
}

Statement& MetastoreCall::statement() {
  if (!statement_) {
    statement_ = StartStatement(*session_, std::make_shared<StatementControl>(), kAnotherEngine);
    statement_->tables.origin.user = user;
  }
  return *statement_;
}

TableContext MetastoreCall::ContextFor(Transaction& transaction) {
  const TableContext& own = statement().tables;
  return {own.warehouse,
          own.fs,
          own.catalog,
          own.transactions,
          transaction,
          own.settings,
          resources_.context.stopping,
          own.warnings,
          own.inform,
          own.confinement,
          own.unconfined_fs};
}

void MetastoreCall::Acquire(const std::vector<Lock>& locks) {
  TableContext context = ContextFor(statement().tables.transaction);
  AcquireLocks(context, locks);
}

Table MetastoreCall::GetTable(const std::string& database, const std::string& table) {
  const TableName name = TableNameOf(database, table);
  // Clients ask for missing tables all the time, and need no suggestions.
  std::optional<Table> found = catalog().FindTable(name);
  if (!found) {
    throw Error(ErrorCode::kTableNotFound, name.ToString() + " table not found");
  }
  return std::move(*found);
}

Table MetastoreCall::LockTable(const Table& table, LockMode mode,
                               const std::vector<std::string>& partitions) {
  Acquire(PartitionLocks(mode, table, partitions));
  Table now = GetTable(table.name.database, table.name.table);
  if (now.id != table.id || now.partition_columns != table.partition_columns) {
    throw Error(ErrorCode::kMetastore,
                now.name.ToString() + " was redefined while this call waited for it");
  }
  return now;
}

std::string DatabaseNameOf(const std::string& given) {
  const std::size_t mark = given.find('#');
  if (!given.starts_with('@') || mark == std::string::npos) {
    return ToLower(given);
  }
  if (const std::string catalog = ToLower(given.substr(1, mark - 1)); catalog != "hive") {
    throw Error(ErrorCode::kDatabaseNotFound, "there is no catalog called " + catalog,
                "Skep has only the one called hive.");
  }
  const std::string name = ToLower(given.substr(mark + 1));
  return name == "!" ? "" : name;  // Hive's mark for an empty name.
}

TableName TableNameOf(const std::string& database, const std::string& table) {
  return {DatabaseNameOf(database), ToLower(table)};
}

}  // namespace skep::hms
