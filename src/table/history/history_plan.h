// What makes a publication undoable: places in the trash for what it removes, and a revision for
// each table that it changes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/history/advice.h"
#include "table/history/change_notes.h"
#include "table/history/expiry.h"
#include "table/history/touched_tables.h"
#include "table/history/trash_places.h"

namespace skep {

class HistoryPlan {
 public:
  HistoryPlan(TableContext& context, const ChangeNotes& notes, TrashPlaces::Announce announce)
      : context_(context), notes_(notes), places_(context, std::move(announce)) {}

  // Gives a `to` to each removal that is to be kept, and returns what else the commit must change.
  // The publishing locks must be held.
  std::vector<CatalogChange> Make(std::span<const CatalogChange> changes,
                                  std::span<FileChange> files);
  // They must be made durable before anything is moved into the trash.
  const std::set<std::string>& unsynced() const { return places_.unsynced(); }

  // After the commit: erases what was purged, and says how to get back what was removed.
  void Conclude();

 private:
  // What became of some removals.
  struct Keeping {
    TrashEntry entry;
    std::int64_t retention = 0;
    std::vector<const FileChange*> kept;
    std::string why_not;     // Empty unless some were not kept.
    bool was_chosen = true;  // Otherwise Skep was unable to keep them.
    std::optional<bool> has_room;
  };

  Keeping Keep(const Table& table, std::span<const TouchedTable::File> files);
  std::string WhyNotWanted(const Keeping& keeping, const Table& table,
                           const std::string& path) const;
  void Place(Keeping& keeping, const Table& table, const TouchedTable::File& file,
             bool has_one_parent);
  void PlanChange(const TouchedTable& table);
  void PlanDrops(const std::vector<const TouchedTable*>& tables);
  void PlanDrop(const TouchedTable& table, Keeping& keeping);
  void PlanLooseFiles(const std::vector<FileChange*>& files);
  void KeepAsFiles(const std::string& subject, Keeping& keeping);
  void PlanRevision(const TouchedTable& table, NewRevision next, const Keeping& keeping);
  void PlanPurgeOfPartitions(const TouchedTable& table);
  void PlanErasure(TableId table);
  void Put(const TrashEntry& entry, std::optional<Dropped> dropped = std::nullopt);
  void AdviseOfLoss(const std::string& subject, const Keeping& keeping);

  TableContext& context_;
  const ChangeNotes& notes_;
  TrashPlaces places_;
  std::vector<CatalogChange> additions_;
  Advice advice_{context_};
  Purged purged_;
};

}  // namespace skep
