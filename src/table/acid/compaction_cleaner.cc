#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/transformed.h"
#include "fs/trees.h"
#include "model/capabilities.h"
#include "table/acid/acid_files.h"
#include "table/acid/adoption.h"
#include "table/acid/compaction.h"
#include "table/commit/deletion_rule.h"
#include "table/commit/locking.h"
#include "table/commit/publication.h"
#include "table/partitions.h"
#include "table/write/write_spec.h"

namespace skep {
namespace {

// As things stood when the compaction ended. Whatever has been replaced since may have readers that
// this compaction knows nothing of.
std::vector<std::string> FindObsolete(TableContext& context, const Table& table,
                                      const Partition& partition, const Compaction& compaction) {
  acid::Snapshot snapshot = context.transactions.CurrentWrites(table.id);
  snapshot.high_water = compaction.high_water;
  const Listing entries = context.fs.ListWithContents(partition.location).value_or(Listing());
  const AcidPartition state(
      context.fs, partition, entries, snapshot,
      context.transactions.compactions().OutputsAfter(table.id, compaction.clock));
  std::vector<std::string> paths = Transformed(state.selection().obsolete, &acid::Directory::path);
  for (const FileInfo& entry : state.selection().base ? state.original_entries() : Listing()) {
    paths.push_back(entry.path);
  }
  return paths;
}

// No snapshot reads any of it, but an earlier version may. Returns what is in the way, if anything.
std::optional<std::string> RemoveObsolete(TableContext& context, const Table& table,
                                          const Partition& partition,
                                          const Compaction& compaction) {
  if (context.transaction.TryLock(PartitionLocks(LockMode::kTidy, table, {&partition.name, 1}))) {
    return "a query is reading an earlier version of the table";
  }
  AcquireLocks(context, PartitionLocks(LockMode::kPublish, table, {&partition.name, 1}));
  Publication publication(context);
  const Owner owner = Owner::OfPartitions(table, {partition.name});
  for (const std::string& path : FindObsolete(context, table, partition, compaction)) {
    const Ruling ruling = publication.rule().Judge(path, Extent::kEntry, owner);
    if (!ruling.permit) {
      return ruling.reason;
    }
    publication.Delete(*ruling.permit, publication.HomeFor(PlaceIn(table, partition)));
  }
  publication.notes().is_cleaning = true;
  publication.notes().touched[table.name] = {partition.name};
  publication.Commit();
  return std::nullopt;
}

}  // namespace

void CleanAfter(TableContext& context, const Compaction& compaction) {
  Compactions& compactions = context.transactions.compactions();
  const auto readers = compactions.ReadersHolding(compaction.id);
  if (!readers.empty()) {
    return compactions.Explain(
        compaction.id, fmt::format("Cleaning waits for older readers of the table: transaction {}.",
                                   fmt::join(readers, ", ")));
  }
  const std::optional<Table> table = LockForCompaction(context, compaction);
  if (!table) {
    return;
  }
  try {
    const auto partition = FindPartitionOrTable(context.catalog, *table, compaction.partition);
    if (partition && CapabilitiesOf(*table).has_snapshots) {
      if (const auto obstacle = RemoveObsolete(context, *table, *partition, compaction)) {
        return compactions.Explain(compaction.id,
                                   fmt::format("Cleaning waits, because {}.", *obstacle));
      }
    }
  } catch (const Error& error) {
    return compactions.Explain(compaction.id, fmt::format("Cleaning failed: {}.", error.what()));
  }
  compactions.MarkCleaned(compaction.id);
}

void ForgetAbortedWrites(TableContext& context, const Table& table) {
  std::vector<acid::WriteId> gone;
  std::set<acid::WriteId> on_disk;
  for (const AbortedWrite& write : context.transactions.AbortedWrites(table.id)) {
    if (write.has_files) {
      on_disk.insert(write.id);
    } else {
      gone.push_back(write.id);
    }
  }
  // Partitions that are yet to be added count too, so this walks the directories.
  std::set<acid::WriteId> unseen = on_disk;
  for (const auto& [path, name] :
       on_disk.empty() ? std::vector<acid::Directory>() : FindAcidDirectories(context, table)) {
    unseen.erase(unseen.lower_bound(name.first), unseen.upper_bound(name.last));
  }
  gone.insert(gone.end(), unseen.begin(), unseen.end());
  if (!gone.empty()) {
    context.transactions.compactions().ForgetAborted(table, gone);
  }
}

}  // namespace skep
