// What a session keeps between statements.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/engine.h"
#include "fs/confinement.h"
#include "hiveql/variables.h"
#include "metastore/metastore.h"
#include "plan/user_functions.h"
#include "session/maintenance.h"
#include "session/temporary_tables.h"
#include "settings/settings.h"
#include "skep/skep.h"

namespace skep {

struct SessionState {
  SessionState(WarehouseAddress warehouse_address, SessionOptions session_options);

  std::optional<std::string> FindVariable(VariableScope scope, const std::string& name) const;
  void ChangeSetting(const std::string& key, const std::string& value);
  // Back to what the session started with.
  void ResetSetting(const std::string& key);
  // Never throws, so destructors may call it.
  void Tell(MessageKind kind, const std::string& text) const;
  // Makes waits for the metastore obey the settings as they now are, and `cancellation` if any.
  void RenewPatience(std::shared_ptr<const Cancellation> cancellation);

  const WarehouseAddress address;
  const std::string& warehouse = address.location;
  const SessionOptions options;
  const std::string user;
  // The file systems and the metastore refer to these, and so must be destroyed first.
  Settings settings;
  // These two are null unless it is confined.
  const std::unique_ptr<Confinement> confinement;
  const std::unique_ptr<FileSystem> unconfined_fs;
  const std::unique_ptr<FileSystem> fs;
  const std::unique_ptr<Metastore> metastore;
  TemporaryTables temporary{*metastore};
  Engine engine;
  BackgroundCompactor compactor;

  std::string database;
  Properties variables;
  Properties system_properties;
  plan::UserFunctions user_functions;
  std::vector<std::string> added_files;
  std::vector<std::string> added_jars;
};

}  // namespace skep
