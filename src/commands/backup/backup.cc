#include "commands/backup/backup.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/transformed.h"
#include "commands/backup/catalog_copy.h"
#include "commands/backup/manifest.h"
#include "commands/backup/tree_copy.h"
#include "table/commit/locking.h"

namespace skep {
namespace {

// Another may be created while it waits.
void LockEveryDatabase(TableContext& context, LockMode mode) {
  std::vector<std::string> locked;
  for (auto names = context.catalog.ListDatabases(); !std::ranges::includes(locked, names);
       names = context.catalog.ListDatabases()) {
    AcquireLocks(context,
                 Transformed(names, [&](const auto& name) { return Lock{mode, {name, ""}}; }));
    locked = std::move(names);
  }
}

}  // namespace

BackupReport BackUp(Statement& source, Statement& target) {
  // It keeps out a second run, and lets the backup be read until the last moment.
  AcquireLock(target.tables, {LockMode::kOverwrite, {"default", ""}});
  const Manifest earlier = ReadManifest(target.tables);
  RequireUntouched(target.tables, earlier);
  Publication publication(target.tables);
  publication.notes().is_unrecorded = true;
  TreeCopy files(source.tables, target.tables, publication, earlier);
  files.CatchUp();

  BackupReport report;
  LockEveryDatabase(source.tables, LockMode::kRead);
  CatalogCopy catalog(source.tables, target.tables, report);
  constexpr int kMostRounds = 5;
  const auto skips = [&](const std::string& path) { return catalog.IsUnfinishedCompaction(path); };
  for (int round = 1; !files.CatchUp(skips); ++round) {
    if (round == kMostRounds) {
      throw Error(ErrorCode::kIo, "another program keeps changing the warehouse's files",
                  "The backup is as it was. Try again when that program has finished.");
    }
  }
  for (const auto& [name, location] : catalog.filled_tables()) {
    if (files.WouldEmpty(location)) {
      throw Error(
          ErrorCode::kIo,
          fmt::format("all the files of {} are missing from the warehouse, and the backup would "
                      "lose its copies",
                      name.ToString()),
          "The backup is as it was. Restore the files, or else TRUNCATE or DROP the table.");
    }
  }
  std::vector<CatalogChange> changes = std::move(catalog).Finish();
  const Manifest manifest{OutlineOf(changes), files.Plan(report)};
  source.tables.transaction.EndReading();
  PlanManifest(target.tables, publication, manifest);

  LockEveryDatabase(target.tables, LockMode::kExclusive);
  RequireUntouched(target.tables, earlier);
  for (CatalogChange& change : changes) {
    publication.Change(std::move(change));
  }
  publication.Commit();
  return report;
}

}  // namespace skep
