// USE, and CREATE, ALTER and DROP DATABASE.

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "layout/file_names.h"
#include "session/commands.h"
#include "session/dropping.h"
#include "table/locking.h"
#include "table/placement.h"

namespace skep {
namespace {

void LockDatabase(Statement& statement, const std::string& name) {
  AcquireLock(statement.tables, {LockMode::kExclusive, {name, ""}});
}

void Put(Statement& statement, Database database) {
  Publication publication(statement.tables);
  publication.MakeDirectories(database.location);
  publication.Change(PutDatabase{std::move(database)});
  publication.Commit();
}

}  // namespace

Rows Run(Statement& statement, const ast::Use& use) {
  statement.session.database = statement.catalog().GetDatabase(use.database).name;
  return {};
}

Rows Run(Statement& statement, const ast::CreateDatabase& create) {
  CheckObjectName("database", create.name);
  if (create.managed_location) {
    throw Unsupported("MANAGEDLOCATION");
  }
  if (!statement.catalog().FindDatabase(create.name)) {
    LockDatabase(statement, create.name);
  }
  if (statement.catalog().FindDatabase(create.name)) {
    if (create.if_not_exists) {
      return {};
    }
    throw Error(ErrorCode::kDatabaseExists, fmt::format("database {} already exists", create.name),
                "Add IF NOT EXISTS.");
  }
  Put(statement,
      {create.name, create.comment,
       create.location ? ResolveLocation(*create.location)
                       : PlaceDatabase(statement.tables, create.name),
       statement.session.user, Properties(create.properties.begin(), create.properties.end())});
  return {};
}

Rows Run(Statement& statement, const ast::AlterDatabase& alter) {
  if (alter.managed_location) {
    throw Unsupported("MANAGEDLOCATION");
  }
  statement.catalog().GetDatabase(alter.name);
  LockDatabase(statement, alter.name);
  Database database = statement.catalog().GetDatabase(alter.name);
  for (const auto& [key, value] : alter.properties) {
    database.properties[key] = value;
  }
  database.owner = alter.owner.value_or(database.owner);
  if (alter.location) {
    database.location = ResolveLocation(*alter.location);
  }
  Put(statement, std::move(database));
  return {};
}

Rows Run(Statement& statement, const ast::DropDatabase& drop) {
  CheckMayDropDatabase(drop.name);
  if (statement.catalog().FindDatabase(drop.name)) {
    LockDatabase(statement, drop.name);
  }
  if (drop.if_exists && !statement.catalog().FindDatabase(drop.name)) {
    return {};
  }
  const Database database = statement.catalog().GetDatabase(drop.name);
  Publication publication(statement.tables);
  PlanDropDatabase(statement, publication, database, drop.cascade);
  publication.Commit();
  return {};
}

}  // namespace skep
