#include "table/history/expiry.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "base/process.h"
#include "fs/local_access.h"
#include "fs/paths.h"
#include "metastore/busy_wait.h"
#include "table/history/trash_places.h"

namespace skep {
namespace {

bool HasRoom(const std::optional<DiskSpace>& space, std::int64_t bytes) {
  constexpr std::int64_t kMostHeadroom = std::int64_t{1} << 30;
  return !space || space->free - bytes >= std::min(space->capacity / 20, kMostHeadroom);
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
      fs.Remove(directory);
    } while (!IsRemote(directory) && fs.Stat(directory));
    if (!IsRemote(directory) && fs.Stat(ParentPath(directory))) {
      fs.SyncDirectory(ParentPath(directory));
    }
  }
  trash.Forget(entry);
  return true;
}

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

class WatchedFile final : public OutputFile {
 public:
  WatchedFile(std::unique_ptr<OutputFile> file, RoomKeeper& keeper)
      : file_(std::move(file)), directory_(ParentPath(file_->path())), keeper_(keeper) {}

  const std::string& path() const override { return file_->path(); }
  std::int64_t size() const override { return file_->size(); }
  void Append(std::string_view bytes) override {
    keeper_.Expect(directory_, std::ssize(bytes));
    file_->Append(bytes);
  }
  void Close() override { file_->Close(); }

 private:
  const std::unique_ptr<OutputFile> file_;
  const std::string directory_;
  RoomKeeper& keeper_;
};

}  // namespace

void TidyTrash(TableContext& context, std::chrono::steady_clock::time_point& next_look) {
  const auto now = std::chrono::steady_clock::now();
  const auto deadline = now + std::chrono::seconds(1);
  const bool is_due = now >= next_look;
  next_look = is_due ? now + std::chrono::milliseconds(250) : next_look;
  const BusyWait::Hurry hurry;  // The statement itself may not need to write.
  try {
    for (const TrashEntry& entry :
         is_due ? context.transactions.trash().ListExpired() : std::vector<TrashEntry>()) {
      if (std::chrono::steady_clock::now() > deadline) {
        break;
      }
      EraseIfPossible(context, entry);
    }
    MakeRoom(context, context.warehouse, 0);
  } catch (const Error&) {
    context.cancellation.ThrowIfRequested();  // If the statement needs the same, it will say so.
  }
}

void FinishPurge(TableContext& context) {
  Trash& trash = context.transactions.trash();
  // A dropped table takes its earlier versions with it, so they come up in a second round.
  for (bool is_done = false; !std::exchange(is_done, true);) {
    for (const TrashEntry& entry : trash.ListExpired()) {
      if (entry.expires == 0 && TryErase(context, entry) &&
          entry.kind == TrashEntry::Kind::kTable) {
        is_done = false;
      }
    }
  }
  trash.Scrub();
}

bool MakeRoom(TableContext& context, const std::string& path, std::int64_t bytes) {
  std::optional<DiskSpace> space = SpaceAt(path);
  if (HasRoom(space, bytes)) {
    return true;
  }
  const auto is_here = [device = space->device](const std::string& directory) {
    const std::optional<DiskSpace> other = SpaceAt(directory);
    return other && other->device == device;
  };
  std::vector<TrashEntry> entries = context.transactions.trash().List();
  const std::int64_t now = NowMillis();
  std::ranges::stable_partition(entries, [&](const auto& entry) { return entry.expires <= now; });
  bool was_early = false;
  for (auto entry = entries.begin(); entry != entries.end() && !HasRoom(space, bytes); ++entry) {
    if (std::ranges::any_of(entry->directories, is_here) && EraseIfPossible(context, *entry)) {
      was_early = was_early || entry->expires > now;
      space = SpaceAt(path);
    }
  }
  if (was_early) {
    context.warnings.Add(
        "A disk is nearly full, so the oldest files in the trash were erased before their time.");
  }
  return HasRoom(space, bytes);
}

void RoomKeeper::Expect(const std::string& directory, std::int64_t bytes) {
  constexpr std::int64_t kBytesBetweenChecks = 64 << 10;
  if ((unchecked_bytes_ += bytes) < kBytesBetweenChecks) {
    return;
  }
  unchecked_bytes_ = 0;
  const std::scoped_lock lock(mutex_);
  is_exhausted_ = is_exhausted_ || !MakeRoom(context_, directory, bytes);
}

std::unique_ptr<OutputFile> RoomKeeper::Watch(std::unique_ptr<OutputFile> file) {
  return std::make_unique<WatchedFile>(std::move(file), *this);
}

}  // namespace skep
