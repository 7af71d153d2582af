#include "commands/backup/destination.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/strings.h"
#include "fs/local_access.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "metastore/trash.h"
#include "model/declared_format.h"
#include "settings/resources.h"

namespace skep {
namespace {

// Holds the location of the warehouse.
constexpr const char* kBackupMark = ".skep/backup-of";
// Starts the names of files that each hold an Outline.
constexpr const char* kOutlinePrefix = "backup-outline.";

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

void WriteMark(FileSystem& fs, const std::string& path, std::string_view content) {
  const std::unique_ptr<OutputFile> file = fs.Create(path);
  file->Append(content);
  file->Close();
  fs.SyncDirectory(ParentPath(path));
}

void MarkAsBackup(FileSystem& fs, const std::string& directory, const std::string& warehouse) {
  MakeDirectories(fs, directory);
  const std::string own = JoinPath(directory, ".skep");
  fs.MakeDirectory(own);
  if (IsRemote(warehouse) || !fs.Stat(warehouse)) {
    MakePrivate(directory);
  } else {
    CopyAccessRules(warehouse, directory);
    const std::string model = JoinPath(warehouse, ".skep");
    CopyAccessRules(fs.Stat(model) ? model : warehouse, own);
  }
  const std::string mark = JoinPath(directory, kBackupMark);
  fs.Remove(mark);
  WriteMark(fs, mark, warehouse);
  fs.SyncDirectory(directory);
}

// The catalog is no more open than the one that it is a copy of. An empty file is an empty
// database.
void MakeMetastoreFile(TableContext& source, const std::string& directory) {
  const std::string path = JoinPath(directory, ".skep/metastore.db");
  if (source.fs.Stat(path)) {
    return;
  }
  source.fs.Create(path)->Close();
  const std::string model = source.occupancy->index().MetastoreFile();
  model.empty() ? MakePrivate(path) : CopyAccessRules(model, path);
}

// What no history would show a change of: the names, the views, and where Iceberg tables stand.
class Outline {
 public:
  void Add(const Database& database) { lines_.insert(QuoteName(database.name)); }
  void Add(const Table& table) {
    const std::string pointer =
        FindProperty(table.properties, kMetadataLocationProperty).value_or("");
    lines_.insert(fmt::format("{} {} {}", QuotedName(table), BaseName(pointer),
                              QuoteString(table.view.text)));
  }
  bool IsBlank() const { return lines_.size() <= 1; }
  std::string Text() const { return fmt::format("{}\n", fmt::join(lines_, "\n")); }

 private:
  std::set<std::string> lines_;
};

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
  MakeMetastoreFile(context, directory);
  return directory;
}

// A backup is made without a history, so any is the work of a later statement.
void RequireUntouched(TableContext& backup) {
  bool has_history = !backup.transactions.trash().List().empty();
  Outline outline;
  for (const std::string& database : backup.catalog.ListDatabases()) {
    outline.Add(backup.catalog.GetDatabase(database));
    for (const TableSummary& summary : backup.catalog.ListTables(database)) {
      const Table table = backup.catalog.GetTable({database, summary.name});
      outline.Add(table);
      has_history = has_history || backup.transactions.history()->Latest(table.id);
    }
  }
  std::vector<std::string> outdated;
  bool is_expected = false;
  for (const FileInfo& file :
       backup.fs.List(JoinPath(backup.warehouse, ".skep")).value_or(Listing())) {
    if (BaseName(file.path).starts_with(kOutlinePrefix)) {
      if (is_expected || ReadStart(*backup.fs.Open(file.path)) != outline.Text()) {
        outdated.push_back(file.path);
      } else {
        is_expected = true;
      }
    }
  }
  if (has_history || !(is_expected || outline.IsBlank())) {
    throw CannotBackUp(
        backup.warehouse,
        "whose tables have been changed since it was made. Those changes would be lost");
  }
  for (const std::string& path : outdated) {
    backup.fs.Remove(path);
  }
}

void ExpectCatalog(TableContext& backup, std::span<const CatalogChange> changes) {
  Outline outline;
  for (const CatalogChange& change : changes) {
    if (const auto* table = std::get_if<PutTable>(&change)) {
      outline.Add(table->table);
    } else if (const auto* database = std::get_if<PutDatabase>(&change)) {
      outline.Add(database->database);
    }
  }
  const std::string path =
      fmt::format("{}/.skep/{}{}", backup.warehouse, kOutlinePrefix, RandomToken());
  WriteMark(backup.fs, path, outline.Text());
  CopyAccessRules(backup.occupancy->index().MetastoreFile(), path);
}

}  // namespace skep
