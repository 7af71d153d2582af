#include "commands/backup/backup.h"

#include <sys/stat.h>

#include <algorithm>

#include <fmt/format.h>

#include "base/transformed.h"
#include "commands/backup/catalog_copy.h"
#include "commands/backup/tree_copy.h"
#include "fs/file_descriptor.h"
#include "fs/local_access.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "metastore/trash.h"
#include "table/commit/locking.h"

namespace skep {
namespace {

// Holds the location of the warehouse.
constexpr const char* kBackupMark = ".skep/backup-of";

Error CannotBackUp(const std::string& directory, const std::string& reason,
                   std::string hint = "Name a new or empty directory.") {
  return {ErrorCode::kInvalidPath, fmt::format("will not back up to {}, {}", directory, reason),
          std::move(hint)};
}

// A run that died before it had written the mark leaves no more than this.
bool IsUnused(FileSystem& fs, const std::string& directory) {
  const auto holds_only = [&](const std::string& parent, std::set<std::string_view> names) {
    return std::ranges::all_of(fs.List(parent).value_or(Listing()), [&](const FileInfo& entry) {
      return entry.path != parent && names.contains(BaseName(entry.path));
    });
  };
  return holds_only(directory, {".skep", "lost+found"}) &&
         holds_only(JoinPath(directory, ".skep"), {BaseName(kBackupMark)});
}

void MarkAsBackup(FileSystem& fs, const std::string& directory, const std::string& warehouse) {
  MakeDirectories(fs, directory);
  const std::string own = JoinPath(directory, ".skep");
  fs.MakeDirectory(own);
  if (IsRemote(warehouse) || !fs.Stat(warehouse)) {
    if (chmod(directory.c_str(), S_IRWXU) != 0 && errno != EPERM) {
      ThrowIoError("restrict the directory", directory);
    }
  } else {
    CopyAccessRules(warehouse, directory);
    const std::string model = JoinPath(warehouse, ".skep");
    CopyAccessRules(fs.Stat(model) ? model : warehouse, own);
  }
  const std::string mark = JoinPath(directory, kBackupMark);
  fs.Remove(mark);
  const std::unique_ptr<OutputFile> file = fs.Create(mark);
  file->Append(warehouse);
  file->Close();
  fs.SyncDirectory(own);
  fs.SyncDirectory(directory);
}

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

// A backup is made without a history, so any is the work of a later statement.
void RequireUnchanged(TableContext& backup) {
  bool is_changed = !backup.transactions.trash().List().empty();
  for (const std::string& database : backup.catalog.ListDatabases()) {
    for (const TableSummary& summary : backup.catalog.ListTables(database)) {
      const Table table = backup.catalog.GetTable({database, summary.name});
      is_changed = is_changed || backup.transactions.history()->Latest(table.id);
    }
  }
  if (is_changed) {
    throw CannotBackUp(
        backup.warehouse,
        "whose tables have been changed since it was made. Those changes would be lost");
  }
}

}  // namespace

std::string PrepareBackupDirectory(Statement& source, const std::string& destination) {
  TableContext& context = source.tables;
  if (context.confinement != nullptr) {
    throw Error(ErrorCode::kUnsupported, "a server's client cannot make a backup");
  }
  std::string directory = ResolveLocation(destination);
  if (IsRemote(directory)) {
    throw CannotBackUp(directory, "which cannot hold a metastore",
                       "Back up to a local directory, and copy that.");
  }
  // A misspelled or unmounted warehouse must not empty its backup.
  if (context.catalog.ListDatabases().size() == 1 &&
      context.catalog.ListTables("default").empty()) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("the warehouse {} has no tables to back up", context.warehouse),
                "Name another with --warehouse.");
  }
  const std::string real = context.occupancy->RealPath(directory, Extent::kContents);
  const std::string warehouse = context.occupancy->RealPath(context.warehouse, Extent::kContents);
  if (IsWithin(real, warehouse) || IsWithin(warehouse, real)) {
    throw CannotBackUp(directory, "which overlaps the warehouse", "Name a directory outside it.");
  }
  const std::string mark = JoinPath(directory, kBackupMark);
  if (IsUnused(source.fs, directory)) {
    MarkAsBackup(source.fs, directory, warehouse);
  } else if (!source.fs.Stat(mark)) {
    throw CannotBackUp(directory, "which is neither empty nor a backup");
  } else if (const std::string of = ReadStart(*source.fs.Open(mark)); of != warehouse) {
    throw CannotBackUp(directory, "which is a backup of " + of);
  }
  return directory;
}

BackupReport BackUp(Statement& source, Statement& target) {
  // It keeps out a second run, and lets the backup be read until the last moment.
  AcquireLock(target.tables, {LockMode::kOverwrite, {"default", ""}});
  RequireUnchanged(target.tables);
  Publication publication(target.tables);
  publication.notes().is_unrecorded = true;
  TreeCopy files(source.tables, target.tables, publication);
  files.CatchUp();

  BackupReport report;
  LockEveryDatabase(source.tables, LockMode::kRead);
  for (CatalogChange& change : CopyCatalog(source.tables, target.tables, report)) {
    publication.Change(std::move(change));
  }
  constexpr int kMostRounds = 5;
  for (int round = 1; !files.CatchUp(); ++round) {
    if (round == kMostRounds) {
      throw Error(ErrorCode::kIo, "another program keeps changing the warehouse's files",
                  "The backup is as it was. Try again when that program has finished.");
    }
  }
  files.Plan(report);
  source.tables.transaction.EndReading();

  LockEveryDatabase(target.tables, LockMode::kExclusive);
  RequireUnchanged(target.tables);
  publication.Commit();
  return report;
}

}  // namespace skep
