#include "table/past/past_table.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/process.h"
#include "base/transformed.h"
#include "fs/paths.h"
#include "metastore/trash.h"
#include "model/capabilities.h"
#include "table/acid/acid_files.h"
#include "table/commit/locking.h"
#include "table/history/retention.h"
#include "table/history/statement_text.h"
#include "table/past/choice.h"

namespace skep {
namespace {

// An object's fingerprint has only its name, so its time must show whether it was replaced. The
// store has a clock of its own, and gives whole seconds.
constexpr std::int64_t kClockSlackMillis = 2000;

// Drops the entries that were made after `time`, if the rest then have that fingerprint.
bool DropLaterToMatch(std::vector<HeldEntry>& entries, const std::string& directory,
                      const Fingerprint& wanted, std::int64_t time) {
  std::vector<HeldEntry> older = entries;
  std::erase_if(older, [&](const HeldEntry& entry) {
    const bool is_copy =
        IsObjectPath(directory) && entry.file.path != PathOfEntry(directory, entry);
    return !is_copy && ModifiedMillis(entry.file) > time;
  });
  if (!FingerprintOf(older, directory).Matches(wanted)) {
    return false;
  }
  entries = std::move(older);
  return true;
}

// The fingerprint was taken by `time`.
bool MatchesExactly(std::vector<HeldEntry>& entries, const std::string& directory,
                    const Fingerprint& wanted, std::int64_t time) {
  return FingerprintOf(entries, directory).Matches(wanted) &&
         (!IsObjectPath(directory) ||
          DropLaterToMatch(entries, directory, wanted, time + kClockSlackMillis));
}

}  // namespace

PastTable::PastTable(TableContext& context, const TableName& name, const VersionRequest& request)
    : context_(context), definition_(context.catalog.GetTable(name)), view_(context.TrustedFs()) {
  const TableId id = definition_.id;
  History& history = RequireHistory(context, definition_);
  const std::vector<Revision> revisions = history.List(id);
  const std::size_t index = ChooseRevision(context.settings, definition_, revisions, request);
  const Revision& chosen = revisions[index];
  version = chosen.version;
  time_ = request.time.value_or(chosen.time);
  subject_ = request.time ? fmt::format("{} as of {} (version {})", name.ToString(),
                                        TimeText(context.settings, time_), version)
                          : fmt::format("version {} of {}", version, name.ToString());
  snapshot = context.transactions.CurrentWrites(id);
  snapshot.high_water = chosen.high_water;
  snapshot.open = {chosen.open.begin(), chosen.open.end()};

  std::map<std::string, Partition> by_name;
  for (Partition& partition : context.catalog.ListPartitions(definition_)) {
    by_name.emplace(partition.name, std::move(partition));
  }
  for (const auto& [partition, fingerprint] : history.Fingerprints(id)) {
    evidence_[partition].expected = fingerprint;
  }
  const auto later = std::span(revisions).subspan(index + 1);
  std::vector<Undo> undos = history.UndoAfter(id, chosen.step);
  if (undos.size() < later.size()) {
    throw Refusal({}, /*is_erased=*/true);
  }
  undos.resize(later.size());  // Another engine's commit takes no lock, and moves no files.
  MarkExpired(undos, later);
  for (std::size_t i = later.size(); i-- > 0;) {
    Reverse(undos[i], later[i], i == 0 && chosen.kind == Revision::Kind::kFound, by_name);
  }
  definition_.id = id;
  definition_.name = name;
  for (auto& [partition_name, partition] : by_name) {
    partitions.push_back(std::move(partition));
  }
  present_location_ = definition_.location;
  for (const Undo& undo : undos) {
    for (const auto& [from, to] : undo.moves) {
      present_location_ = from == present_location_ && !to.empty() ? to : present_location_;
    }
  }
  // Unless it was `dfs` that took the directory of an external table away.
  if (IsKept(present_location_)) {
    present_location_ = definition_.location;
  }
  LockOtherHolders(undos);
}

void PastTable::LockOtherHolders(const std::vector<Undo>& undos) {
  for (const Undo& undo : undos) {
    for (const auto& [from, to] : undo.moves) {
      if (undo.partitions.empty() || from.empty() || to.empty() || IsKept(to) ||
          IsWithin(to, present_location_)) {
        continue;
      }
      for (const Occupant& occupant : context_.occupancy->At(to, Extent::kContents)) {
        if (occupant.ReadsFiles() && occupant.table_id != definition_.id) {
          other_holders_.insert(occupant.name);
        }
      }
    }
  }
  for (const TableName& holder : other_holders_) {
    AcquireLock(context_, {LockMode::kRead, holder});
  }
}

void PastTable::MarkExpired(const std::vector<Undo>& undos, std::span<const Revision> revisions) {
  std::set<std::string> live;
  const std::int64_t now = NowMillis();
  for (const TrashEntry& entry : context_.transactions.trash().ListOf(definition_.id)) {
    if (entry.expires > now) {
      live.insert(entry.id);
    }
  }
  for (std::size_t i = 0; i < undos.size(); ++i) {
    for (const std::string& directory : undos[i].kept) {
      kept_.insert(directory);
      if (!live.contains(revisions[i].token)) {
        view_.AddPhantom(directory);
      }
    }
  }
}

void PastTable::Reverse(Undo& undo, const Revision& revision, bool follows_at_once,
                        std::map<std::string, Partition>& by_name) {
  for (const auto& [from, to] : std::views::reverse(undo.moves)) {
    if (from.empty()) {
      view_.Remove(to);
    } else if (to.empty()) {
      view_.AddPhantom(from);
    } else {
      view_.Move(to, from);
    }
  }
  if (undo.table) {
    definition_ = std::move(*undo.table);
  }
  for (const std::string& name : undo.added) {
    by_name.erase(name);
    evidence_.erase(name);
    if (revision.statement == kAnotherEngine) {
      added_by_others_.insert(name);
    }
  }
  for (Partition& partition : undo.partitions) {
    by_name[partition.name] = partition;
  }
  for (const PartitionBefore& before : undo.touched) {
    (before.name.empty() ? definition_.statistics : by_name[before.name].statistics) =
        before.statistics;
    if (before.was_measured) {
      // A version that was made for what this change found is that state, whatever the times say.
      evidence_[before.name] = {before.expected, before.found, revision.time,
                                follows_at_once ? 0 : before.modified};
    }
  }
  snapshot.aborted.insert(undo.aborted.begin(), undo.aborted.end());
}

Holding PastTable::ListUnchecked(const std::string& directory) const {
  context_.RequireReach(directory);
  Holding holding = ListHolding(view_, directory, CapabilitiesOf(definition_).keeps_versions);
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; context_.confinement != nullptr && i < holding.entries.size(); ++i) {
    const std::string* kept = KeptDirectoryOf(holding.entries[i].file.path);
    if (kept != nullptr && !loans_.contains(*kept)) {
      loans_[*kept] = context_.confinement->Lend(*kept);
    }
  }
  return holding;
}

const std::string* PastTable::KeptDirectoryOf(std::string path) const {
  for (; !IsRoot(path); path = ParentPath(path)) {
    if (const auto found = kept_.find(path); found != kept_.end()) {
      return &*found;
    }
  }
  return nullptr;
}

Listing PastTable::EntriesOf(const Partition& partition) const {
  return Transformed(FilesOf(partition), &HeldEntry::file);
}

Listing PastTable::FormerEntriesOf(const Partition& partition) const {
  return Transformed(FilesOf(partition), [&](const HeldEntry& entry) {
    return FileInfo{PathOfEntry(partition.location, entry)};
  });
}

const std::vector<HeldEntry>& PastTable::FilesOf(const Partition& partition) const {
  std::unique_lock lock(mutex_);
  if (const auto known = checked_.find(partition.name); known != checked_.end()) {
    return known->second;
  }
  lock.unlock();
  std::vector<HeldEntry> entries = Check(partition);
  lock.lock();
  return checked_.try_emplace(partition.name, std::move(entries)).first->second;
}

std::vector<HeldEntry> PastTable::Check(const Partition& partition) const {
  Holding holding = ListUnchecked(partition.location);
  std::vector<HeldEntry>& entries = holding.entries;
  const auto is_erased = [&] { return std::ranges::any_of(entries, &HeldEntry::is_phantom); };
  const std::optional<std::int64_t> least_bytes =
      holding.has_erased_part ? std::nullopt : Vouch(partition, holding);
  if (!least_bytes) {
    throw Refusal(partition, holding.has_erased_part || is_erased());
  }
  if (!is_erased() && *least_bytes > 0) {
    std::int64_t bytes = 0;
    for (const HeldEntry& entry : entries) {
      bytes += BytesOf(context_.TrustedFs(), entry);
    }
    if (bytes < *least_bytes) {
      throw Refusal(partition, /*is_erased=*/false);
    }
  }
  if (CapabilitiesOf(definition_).has_snapshots) {
    KeepSelected(partition, entries);
  }
  if (is_erased()) {
    throw Refusal(partition, /*is_erased=*/true);
  }
  return std::move(entries);
}

std::optional<std::int64_t> PastTable::Vouch(const Partition& partition, Holding& holding) const {
  const std::string& directory = partition.location;
  const bool is_object = IsObjectPath(directory);
  std::vector<HeldEntry>& entries = holding.entries;
  const auto known = evidence_.find(partition.name);
  const auto& [expected, found, found_at, modified] =
      known != evidence_.end() ? known->second : Evidence();

  // They are as Skep had left them.
  if (expected && (CapabilitiesOf(definition_).has_snapshots
                       ? MatchesApartFromLaterWrites(entries, directory, *expected)
                       : MatchesExactly(entries, directory, *expected, time_))) {
    return expected->bytes;
  }
  // Others had changed them by then, and nobody has since. Objects show no time of a deletion.
  const bool may_have_shrunk = is_object && expected && std::ssize(entries) <= expected->entries;
  if (!found && !may_have_shrunk && LastChangeOf(holding, partition) <= time_) {
    return 0;
  }
  // Others had changed them by then, and Skep's next change found them so.
  if (found && modified <= time_ &&
      (MatchesExactly(entries, directory, *found, found_at) ||
       DropLaterToMatch(entries, directory, *found, found_at))) {
    return found->bytes;
  }
  // Others have only added files, and all of them since.
  if (expected && DropLaterToMatch(entries, directory, *expected, time_)) {
    return expected->bytes;
  }
  return std::nullopt;
}

void PastTable::KeepSelected(const Partition& partition, std::vector<HeldEntry>& entries) const {
  const AcidPartition state(context_.TrustedFs(), partition, Transformed(entries, &HeldEntry::file),
                            snapshot);
  const acid::Selection& selection = state.selection();
  std::set<std::string> selected;
  for (const acid::Directory& delta : selection.deltas) {
    selected.insert(delta.path);
  }
  if (selection.base) {
    selected.insert(selection.base->path);
  }
  std::erase_if(entries, [&](const HeldEntry& entry) {
    return entry.file.is_directory ? !selected.contains(entry.file.path)
                                   : selection.base.has_value();
  });
}

Error PastTable::Refusal(const Partition& partition, bool is_erased) const {
  const std::string files =
      partition.name.empty() ? "its files" : "the files of partition " + partition.name;
  const std::string others =
      partition.name.empty() ? ""
                             : "A query that leaves that partition out with WHERE may still work. ";
  const char* fate = is_erased
                         ? "have expired, or were not kept"
                         : "have since been changed by another program, purged, or exchanged away";
  return {ErrorCode::kInvalid, fmt::format("{} is not available: {} {}", subject_, files, fate),
          fmt::format("{}SHOW HISTORY {} lists later versions.", others,
                      NameForStatement(definition_.name))};
}

}  // namespace skep
