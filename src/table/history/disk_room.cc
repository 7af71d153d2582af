#include "table/history/disk_room.h"

#include <algorithm>

#include "base/process.h"
#include "fs/local_access.h"
#include "fs/paths.h"
#include "table/history/expiry.h"

namespace skep {
namespace {

bool HasRoom(const std::optional<DiskSpace>& space, std::int64_t bytes) {
  constexpr std::int64_t kMostHeadroom = std::int64_t{1} << 30;
  return !space || space->free - bytes >= std::min(space->capacity / 20, kMostHeadroom);
}

// If the statement needs the metastore, it will say what is the matter with it.
std::vector<TrashEntry> ListIfPossible(TableContext& context) {
  try {
    return context.transactions.trash().List();
  } catch (const Error&) {
    context.cancellation.ThrowIfRequested();
    return {};
  }
}

// A database that was dropped with the table can no longer come back whole.
void GiveUpDatabaseOf(TableContext& context, const TrashEntry& table,
                      std::vector<TrashEntry>& entries) {
  for (TrashEntry& entry : entries) {
    if (table.kind == TrashEntry::Kind::kTable && entry.kind == TrashEntry::Kind::kDatabase &&
        entry.expires != 0 && entry.name.database == table.name.database &&
        std::ranges::count(context.transactions.trash().Load(entry.id).members, table.id) > 0 &&
        EraseIfPossible(context, entry)) {
      entry.expires = 0;
    }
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

bool MakeRoom(TableContext& context, const std::string& path, std::int64_t bytes) {
  std::optional<DiskSpace> space = SpaceAt(path);
  if (HasRoom(space, bytes)) {
    return true;
  }
  const auto is_here = [device = space->device](const std::string& directory) {
    const std::optional<DiskSpace> other = SpaceAt(directory);
    return other && other->device == device;
  };
  std::vector<TrashEntry> entries = ListIfPossible(context);
  const std::int64_t now = NowMillis();
  std::ranges::stable_partition(entries, [&](const auto& entry) { return entry.expires <= now; });
  bool was_early = false;
  for (auto entry = entries.begin(); entry != entries.end() && !HasRoom(space, bytes); ++entry) {
    if (std::ranges::any_of(entry->directories, is_here) && EraseIfPossible(context, *entry)) {
      was_early = was_early || entry->expires > now;
      GiveUpDatabaseOf(context, *entry, entries);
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
  if (unchecked_bytes_.fetch_add(bytes) + bytes < kBytesBetweenChecks) {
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
