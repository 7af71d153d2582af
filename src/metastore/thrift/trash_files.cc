#include "metastore/thrift/trash_files.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/process.h"
#include "base/strings.h"
#include "fs/object_store.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "metastore/thrift/hive_locks.h"

namespace skep::hms {

TrashFiles::TrashFiles(Connection& connection, FileSystem& fs, const std::string& warehouse)
    : connection_(connection),
      fs_(fs),
      records_(warehouse),
      directory_(JoinPath(warehouse, ".skep/trash-list")) {}

std::optional<Properties> TrashFiles::Read(const std::string& path) {
  try {
    return records_.Load<Properties>(ReadStart(*fs_.Open(path)));
  } catch (const Error&) {
    if (fs_.Stat(path)) {
      throw;
    }
    return std::nullopt;
  }
}

std::vector<TrashEntry> TrashFiles::ListUpTo(std::int64_t expiry) {
  std::vector<TrashEntry> entries;
  for (const FileInfo& file : fs_.List(directory_).value_or(Listing())) {
    const auto expires = ParseInt64(Split(BaseName(file.path), '.').back());
    if (const auto members = expires && *expires <= expiry ? Read(file.path) : std::nullopt) {
      entries.push_back(records_.Load<TrashEntry>(FindProperty(*members, "entry").value_or("")));
      entries.back().expires = *expires;
    }
  }
  std::ranges::stable_sort(entries, {}, &TrashEntry::time);
  return entries;
}

std::vector<TrashEntry> TrashFiles::ListOf(TableId table) {
  std::vector<TrashEntry> entries = List();
  std::erase_if(entries, [&](const TrashEntry& entry) { return entry.table != table; });
  return entries;
}

std::vector<TrashEntry> TrashFiles::ListExpired() {
  return ListUpTo(NowMillis());
}

std::vector<std::string> TrashFiles::FilesOf(const std::string& id) {
  std::vector<std::string> paths;
  for (FileInfo& file : fs_.List(directory_).value_or(Listing())) {
    if (BaseName(file.path).starts_with(id + ".")) {
      paths.push_back(std::move(file.path));
    }
  }
  return paths;
}

Dropped TrashFiles::Load(const std::string& id) {
  for (const std::string& path : FilesOf(id)) {
    if (const std::optional<Properties> members = Read(path)) {
      return records_.Load<Dropped>(FindProperty(*members, "dropped").value_or("{}"));
    }
  }
  throw Error(ErrorCode::kInvalid, "it has just been erased from the trash");
}

// Only UNDROP uses the files, under an exclusive lock on the name that they had.
bool TrashFiles::TryExpire(const TrashEntry& entry) {
  if (entry.expires != 0 && entry.kind != TrashEntry::Kind::kFiles) {
    for (const TLockInfo& wire : FetchLocks(connection_, entry.name.database)) {
      if (Conflict(ReadLock(wire).lock, {LockMode::kTidy, entry.name})) {
        return false;
      }
    }
  }
  Expire(entry.id);
  return true;
}

void TrashFiles::Expire(const std::string& id) {
  const std::string expired = JoinPath(directory_, id + ".0");
  for (const std::string& path : FilesOf(id)) {
    if (path != expired && !fs_.Stat(expired)) {
      fs_.Rename(path, expired);
      fs_.SyncDirectory(directory_);
    }
  }
}

void TrashFiles::Forget(const TrashEntry& entry) {
  for (const std::string& path : FilesOf(entry.id)) {
    fs_.Remove(path);
  }
}

void TrashFiles::Put(const PutTrash& change) {
  const TrashEntry& entry = *change.entry;
  Properties members = {{"entry", records_.Store(entry)}};
  if (change.dropped) {
    members["dropped"] = records_.Store(*change.dropped);
  }
  const std::string path = JoinPath(directory_, fmt::format("{}.{}", entry.id, entry.expires));
  if (IsObjectPath(path)) {
    return fs_.objects().Put(path, records_.Store(members));
  }
  if (fs_.Stat(path)) {
    return;
  }
  const std::string draft = JoinPath(directory_, entry.id + ".draft");
  MakeDirectories(fs_, directory_);
  fs_.Remove(draft);
  const std::unique_ptr<OutputFile> file = fs_.Create(draft);
  file->Append(records_.Store(members));
  file->Close();
  fs_.Rename(draft, path);
  fs_.SyncDirectory(directory_);
}

}  // namespace skep::hms
