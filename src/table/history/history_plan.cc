#include "table/history/history_plan.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/process.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "model/capabilities.h"
#include "settings/resources.h"
#include "table/history/expiry.h"
#include "table/history/new_revision.h"
#include "table/history/retention.h"
#include "table/history/statement_text.h"

namespace skep {
namespace {

bool IsRemoval(const FileChange& change) {
  return change.kind == FileChange::Kind::kRemove;
}

bool HasRoomToKeep(TableContext& context, const std::string& directory) {
  const bool is_full = context.has_borrowed_space && !IsRemote(directory) &&
                       context.TrustedFs().CanRename(directory, context.warehouse);
  return !is_full && MakeRoom(context, directory, 0);
}

bool TakesRows(const NewRevision& next, const TouchedTable& table) {
  const std::optional<Statistics>& removed = next.revision.removed;
  return !removed || removed->rows.value_or(removed->bytes) > 0 ||
         std::ranges::any_of(table.partitions, [](const auto& one) {
           return one.second.after == nullptr && !one.second.is_renamed;
         });
}

Dropped DescribeDropped(TableContext& context, const TouchedTable& table,
                        std::span<const FileChange* const> kept) {
  Dropped dropped{.database = context.catalog.GetDatabase(table.before->name.database),
                  .table = table.before,
                  .partitions = {table.found.begin(), table.found.end()},
                  .shares_trees = !table.hosts.empty()};
  for (const FileChange* removal : kept) {
    dropped.trees.push_back({removal->from, removal->to});
    if (!IsRemote(removal->from)) {
      if (const std::optional<TreeSize> size = MeasureLocalTree(removal->from)) {
        dropped.trees.back().contents = {size->files, size->bytes};
      }
    }
  }
  if (CapabilitiesOf(*table.before).has_snapshots) {
    const acid::Snapshot writes = context.transactions.CurrentWrites(table.before->id);
    dropped.high_water = writes.high_water;
    dropped.aborted.assign(writes.open.begin(), writes.open.end());
    for (const AbortedWrite& write : context.transactions.AbortedWrites(table.before->id)) {
      if (write.has_files) {
        dropped.aborted.push_back(write.id);
      }
    }
  }
  return dropped;
}

std::optional<std::int64_t> BytesInTrash(const Dropped& dropped) {
  std::optional<Statistics> total = Statistics();
  for (const KeptTree& tree : dropped.trees) {
    AddAmount(total, tree.contents);
  }
  return total ? std::optional(total->bytes) : std::nullopt;
}

// Where the trash has files that were once in the directories, under any names that those have had.
std::vector<std::string> KeptFilesOf(std::set<std::string> directories,
                                     const std::vector<Undo>& undos) {
  std::vector<std::string> kept;
  const auto is_inside = [&](std::string path) {
    while (!IsRoot(path) && !directories.contains(path)) {
      path = ParentPath(path);
    }
    return !IsRoot(path);
  };
  for (const Undo& undo : std::views::reverse(undos)) {
    for (const auto& [from, to] : std::views::reverse(undo.moves)) {
      if (from.empty() || to.empty()) {
        continue;
      }
      if (IsInTrash(to) && is_inside(from)) {
        kept.push_back(to);
      }
      std::vector<std::string> earlier;
      for (auto at = directories.lower_bound(to); at != directories.end() && at->starts_with(to);
           ++at) {
        if (IsWithin(*at, to)) {
          earlier.push_back(from + at->substr(to.size()));
        }
      }
      directories.insert(earlier.begin(), earlier.end());
    }
  }
  return kept;
}

}  // namespace

std::vector<CatalogChange> HistoryPlan::Make(std::span<const CatalogChange> changes,
                                             std::span<FileChange> files) {
  if (notes_.is_unrecorded ||
      (context_.transactions.history() == nullptr && std::ranges::none_of(files, IsRemoval) &&
       notes_.dropped_tables.empty() && !notes_.dropped_database && !notes_.purges_history &&
       notes_.taken_from_trash.empty())) {
    return {};
  }
  const TouchedTables touched = FindTouchedTables(context_, changes, notes_, files);
  std::vector<const TouchedTable*> dropped;
  for (const TouchedTable& table : touched.tables) {
    table.after ? PlanChange(table) : dropped.push_back(&table);
  }
  PlanDrops(dropped);
  for (const TableId table : touched.replaced) {
    PlanErasure(table);
  }
  if (notes_.keeps_loose_files && !touched.loose.empty()) {
    PlanLooseFiles(touched.loose);
  }
  for (const std::string& id : notes_.taken_from_trash) {
    additions_.emplace_back(ExpireTrash{id});
    erases_ = true;
  }
  return std::move(additions_);
}

HistoryPlan::Keeping HistoryPlan::Keep(const Table& table,
                                       std::span<const TouchedTable::File> files) {
  const std::int64_t now = NowMillis();
  Keeping keeping{{RandomToken(), TrashEntry::Kind::kReplaced, table.name, table.id, now}};
  if (notes_.is_cleaning) {
    // Whoever cleans keeps the promises that the writers made.
    const std::int64_t promised = context_.transactions.history()->LatestExpiry(table.id) - now;
    keeping.retention = PurgesAutomatically(table) ? 0 : std::max<std::int64_t>(promised, 0);
  } else if (!notes_.purges) {
    // Dropping a table that leaves its files costs no copy, wherever they are.
    keeping.retention =
        RetentionOf(context_.settings, table,
                    files.empty() && !notes_.dropped_tables.empty() ? "/" : table.location);
  }
  keeping.entry.expires = now + keeping.retention;
  keeping.entry.user = context_.origin.user;
  std::set<std::string> parents;
  for (const TouchedTable::File& file : files) {
    if (IsRemoval(*file.change) && parents.size() < 2) {
      parents.insert(ParentPath(file.change->from));
    }
  }
  for (const TouchedTable::File& file : files) {
    if (IsRemoval(*file.change)) {
      Place(keeping, table, file, parents.size() == 1);
    }
  }
  keeping.entry.directories = places_.DirectoriesOf(keeping.entry.id);
  return keeping;
}

void HistoryPlan::Place(Keeping& keeping, const Table& table, const TouchedTable::File& file,
                        bool has_one_parent) {
  const std::string& path = file.change->from;
  const std::string parent = ParentPath(path);
  if (notes_.purges) {
    keeping.why_not = "they were purged";
  } else if (!notes_.is_cleaning && KeepsOnlyOnRequest(context_.settings, table, path)) {
    keeping.why_not = fmt::format(
        "on an object store that costs a copy. Ask for it with SET fs.trash.interval=1440, or the "
        "table property '{}'",
        kRetentionProperty);
  } else if (keeping.retention == 0) {
    keeping.why_not =
        PurgesAutomatically(table) ? "the table purges automatically" : "their retention is zero";
  } else if (keeping.kept.empty() && (keeping.is_forced || !HasRoomToKeep(context_, parent))) {
    keeping.why_not = keeping.is_forced ? keeping.why_not : "the disk is nearly full";
    keeping.is_forced = true;
  } else if (auto place = places_.Place({keeping.entry.id, path,
                                         !file.directory.empty() && IsWithin(path, table.location)
                                             ? table.location
                                             : file.directory,
                                         has_one_parent})) {
    file.change->to = std::move(*place);
    keeping.kept.push_back(file.change);
  } else {
    keeping.why_not =
        file.directory.empty()
            ? "they are not on the warehouse's file system"
            : "neither the warehouse nor the directory above the table's can take them";
    keeping.is_forced = !file.directory.empty();
  }
}

void HistoryPlan::PlanChange(const TouchedTable& table) {
  const Table& after = *table.after;
  History* history = context_.transactions.history();
  Keeping keeping = Keep(after, table.files);
  if (notes_.purges_history) {
    erases_ = true;
  }
  if (history == nullptr) {
    if (notes_.purges_history) {
      PlanErasure(after.id);
    }
    AdviseOfLoss(after.name.ToString(), keeping);
    keeping.entry.kind = TrashEntry::Kind::kFiles;
    AdviseOfFiles(keeping);
  } else if (std::optional<NewRevision> next = MakeRevision(context_, notes_, table)) {
    if (!notes_.is_cleaning && (notes_.is_rollback || TakesRows(*next, table))) {
      AdviseOfLoss(after.name.ToString(), keeping);
      if (keeping.why_not.empty() && !notes_.purges && next->has_predecessor) {
        advice_.emplace_back([this, history, after, entry = keeping.entry] {
          const std::optional<Revision> made = history->Find(after.id, entry.id);
          const bool lasts = entry.expires > entry.time;
          if (made && (lasts || CapabilitiesOf(after).is_compacted)) {
            context_.inform(fmt::format("To undo this, {}: ALTER TABLE {} EXECUTE ROLLBACK({});",
                                        lasts ? Until(entry) : "until the next compaction",
                                        NameForStatement(after.name), made->version - 1));
          }
        });
      }
    }
    if (notes_.purges && !notes_.keeps_loose_files) {
      PlanPurgeOfPartitions(table);
    }
    PlanRevision(table, std::move(*next), keeping);
  }
  if (!keeping.entry.directories.empty()) {
    Put(keeping.entry);
  }
}

void HistoryPlan::PlanRevision(const TouchedTable& table, NewRevision next,
                               const Keeping& keeping) {
  const TrashEntry& entry = keeping.entry;
  next.revision.token = entry.id;
  next.revision.time = entry.time;
  next.revision.expires = entry.expires;
  next.undo.kept = entry.directories;
  next.erases_earlier = notes_.purges_history;
  const auto own = [](const Table& one) {
    return FindProperty(one.properties, kRetentionProperty);
  };
  next.retimes_earlier = table.before && table.after && own(*table.before) != own(*table.after);
  additions_.emplace_back(
      RecordRevision{table.table().name, std::make_shared<const NewRevision>(std::move(next))});
}

void HistoryPlan::PlanPurgeOfPartitions(const TouchedTable& table) {
  std::set<std::string> directories;
  for (const auto& [name, partition] : table.partitions) {
    directories.insert(partition.before->location);
  }
  TrashEntry doomed{RandomToken(), TrashEntry::Kind::kReplaced, table.after->name, table.after->id};
  doomed.user = context_.origin.user;
  doomed.directories = KeptFilesOf(std::move(directories),
                                   context_.transactions.history()->UndoAfter(doomed.table, 0));
  if (!doomed.directories.empty()) {
    Put(doomed);
    erases_ = true;
  }
}

void HistoryPlan::PlanDrops(const std::vector<const TouchedTable*>& tables) {
  std::map<const TouchedTable*, Keeping> keepings;
  for (const TouchedTable* table : tables) {
    keepings[table] = Keep(*table->before, table->files);
  }
  const std::int64_t now = NowMillis();
  const std::int64_t usual = RetentionOf(context_.settings, {}, "/");
  TrashEntry whole{RandomToken(), TrashEntry::Kind::kDatabase, {}, {}, now,
                   now + usual,   context_.origin.user,        0};
  Dropped database;
  for (const TouchedTable* table : tables) {
    Keeping& keeping = keepings[table];
    for (const TouchedTable* host : table->hosts) {
      keeping.why_not = keeping.why_not.empty() ? keepings[host].why_not : keeping.why_not;
    }
    PlanDrop(*table, keeping);
    if (const TrashEntry& entry = keeping.entry; entry.expires != 0) {
      whole.expires =
          database.members.empty() ? entry.expires : std::min(whole.expires, entry.expires);
      whole.bytes =
          whole.bytes && entry.bytes ? std::optional(*whole.bytes + *entry.bytes) : std::nullopt;
      database.members.push_back(entry.id);
    }
  }
  if (notes_.dropped_database && whole.expires > now) {
    database.database = *notes_.dropped_database;
    whole.name.database = database.database.name;
    Put(whole, std::move(database));
    advice_.emplace_back([this, whole] {
      context_.inform(fmt::format("To undo this, {}: UNDROP DATABASE {};", Until(whole),
                                  NameForStatement(whole.name)));
    });
  }
}

// A table comes back whole or not at all, so if any of its files cannot be kept, none is.
void HistoryPlan::PlanDrop(const TouchedTable& table, Keeping& keeping) {
  const Table& before = *table.before;
  TrashEntry& entry = keeping.entry;
  AdviseOfLoss(before.name.ToString(), keeping);
  if (keeping.retention == 0 || !keeping.why_not.empty()) {
    entry.expires = 0;
    if (!entry.directories.empty()) {
      Put(entry);
    }
    return PlanErasure(before.id);
  }
  const bool is_view = before.kind == TableKind::kView;
  entry.kind = is_view ? TrashEntry::Kind::kView : TrashEntry::Kind::kTable;
  Dropped dropped = DescribeDropped(context_, table, keeping.kept);
  entry.bytes = BytesInTrash(dropped);
  if (context_.transactions.history() != nullptr && HasRevisions(before)) {
    PlanRevision(table, MakeRevision(context_, notes_, table).value(), keeping);
  }
  Put(entry, std::move(dropped));
  if (!notes_.dropped_database) {
    advice_.emplace_back([this, entry, is_view] {
      context_.inform(fmt::format("To undo this, {}: UNDROP {} {};", Until(entry),
                                  is_view ? "VIEW" : "TABLE", NameForStatement(entry.name)));
    });
  }
}

void HistoryPlan::PlanLooseFiles(const std::vector<FileChange*>& files) {
  std::vector<TouchedTable::File> removals;
  std::string common = files[0]->from;
  for (FileChange* file : files) {
    removals.push_back({file});
    while (!IsRoot(common) && !IsWithin(file->from, common)) {
      common = ParentPath(common);
    }
  }
  Keeping keeping = Keep({.name = {"", common}, .location = common}, removals);
  keeping.entry.kind = TrashEntry::Kind::kFiles;
  AdviseOfLoss(common, keeping);
  AdviseOfFiles(keeping);
  if (!keeping.entry.directories.empty()) {
    Put(keeping.entry);
  }
}

void HistoryPlan::PlanErasure(TableId table) {
  erases_ = true;
  if (context_.transactions.history() != nullptr) {
    additions_.emplace_back(EraseHistory{table});
    return;
  }
  for (const TrashEntry& entry : context_.transactions.trash().ListOf(table)) {
    additions_.emplace_back(ExpireTrash{entry.id});
  }
}

void HistoryPlan::Put(const TrashEntry& entry, std::optional<Dropped> dropped) {
  additions_.emplace_back(
      PutTrash{std::make_shared<const TrashEntry>(entry),
               dropped ? std::make_shared<const Dropped>(std::move(*dropped)) : nullptr});
}

void HistoryPlan::AdviseOfLoss(const std::string& subject, const Keeping& keeping) {
  if (keeping.why_not.empty()) {
    return;
  }
  const std::string text =
      fmt::format("This cannot be undone: the old files of {} were not kept, because {}.", subject,
                  keeping.why_not);
  advice_.emplace_back([this, text, is_forced = keeping.is_forced] {
    is_forced ? context_.warnings.Add(text) : context_.inform(text);
  });
}

void HistoryPlan::AdviseOfFiles(const Keeping& keeping) {
  if (keeping.kept.empty()) {
    return;
  }
  std::string common = keeping.kept[0]->to;
  for (const FileChange* file : keeping.kept) {
    while (!IsRoot(common) && !IsWithin(file->to, common)) {
      common = ParentPath(common);
    }
  }
  advice_.emplace_back([this, common, entry = keeping.entry] {
    context_.inform(
        fmt::format("To get the old files back, {}, copy them from {}", Until(entry), common));
  });
}

std::string HistoryPlan::Until(const TrashEntry& entry) const {
  return "until " + TimeText(context_.settings, entry.expires / 1000 * 1000);
}

// The statement has taken effect, so nothing here may fail it.
void HistoryPlan::Conclude() {
  try {
    for (const auto& advise : advice_) {
      advise();
    }
    if (erases_) {
      FinishPurge(context_);
    }
  } catch (const Error& error) {
    if (erases_) {
      context_.warnings.Add(fmt::format(
          "Not all is erased yet, and later statements will try again: {}.", error.what()));
    }
  }
}

}  // namespace skep
