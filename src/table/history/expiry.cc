#include "table/history/expiry.h"

#include <chrono>

#include <fmt/format.h>

#include "fs/local_access.h"
#include "fs/paths.h"
#include "table/history/trash_places.h"

namespace skep {
namespace {

void RemoveEvenIfReadOnly(FileSystem& fs, const std::string& path) {
  try {
    fs.Remove(path);
  } catch (const Error&) {
    if (IsRemote(path)) {
      throw;
    }
    MakeDirectoriesWritable(path);
    fs.Remove(path);
  }
}

// False if a statement may be using it.
bool TryErase(TableContext& context, const TrashEntry& entry) {
  Trash& trash = context.transactions.trash();
  if (!trash.TryExpire(entry)) {
    return false;
  }
  FileSystem& fs = context.TrustedFs();
  for (const std::string& directory : entry.directories) {
    Check(IsInTrash(directory), "the trash lists only its own directories");
    // A removal stops short if another process is at the same work.
    do {
      context.cancellation.ThrowIfRequested();
      RemoveEvenIfReadOnly(fs, directory);
    } while (!IsRemote(directory) && fs.Stat(directory));
    if (!IsRemote(directory) && fs.Stat(ParentPath(directory))) {
      fs.SyncDirectory(ParentPath(directory));
    }
  }
  trash.Forget(entry);
  return true;
}

// Goes on past an entry that it cannot erase, and throws at the end.
void ErasePurged(TableContext& context, Purged purged) {
  Trash& trash = context.transactions.trash();
  std::optional<Error> failure;
  // A dropped table takes its earlier versions with it, and they come up in a second round.
  while (!purged.tables.empty() || !purged.entries.empty()) {
    Purged next;
    for (const TrashEntry& entry : trash.ListExpired()) {
      if (!purged.tables.contains(entry.table) && !purged.entries.contains(entry.id)) {
        continue;
      }
      try {
        if (TryErase(context, entry) && entry.kind == TrashEntry::Kind::kTable) {
          next.tables.insert(entry.table);
        }
      } catch (const Error& error) {
        failure = error;
      }
    }
    purged = std::move(next);
  }
  trash.Scrub();
  if (failure) {
    throw Error(*failure);
  }
}

}  // namespace

// Another user's files may be out of this one's reach, and that is no news.
bool EraseIfPossible(TableContext& context, const TrashEntry& entry) {
  try {
    return TryErase(context, entry);
  } catch (const Error& error) {
    context.cancellation.ThrowIfRequested();
    if (error.code() == ErrorCode::kIo && entry.user == context.origin.user) {
      context.warnings.Add(fmt::format("The trash could not be emptied: {}.", error.what()));
    }
    return false;
  }
}

void EraseExpired(TableContext& context, std::chrono::steady_clock::time_point& next_look) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  if (start < next_look) {
    return;
  }
  next_look = start + std::chrono::milliseconds(250);
  try {
    for (const TrashEntry& entry : context.transactions.trash().ListExpired()) {
      if (Clock::now() - start < std::chrono::seconds(1)) {
        EraseIfPossible(context, entry);
      }
    }
  } catch (const Error&) {
    context.cancellation.ThrowIfRequested();  // If the statement needs the same, it will say so.
  }
}

void FinishPurge(TableContext& context, Purged purged) {
  try {
    ErasePurged(context, std::move(purged));
  } catch (const Error& error) {
    context.warnings.Add(fmt::format(
        "Not all is erased yet, and later statements will try again: {}.", error.what()));
  }
}

}  // namespace skep
