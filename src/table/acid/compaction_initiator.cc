
#include "model/declared_format.h"
#include "table/acid/acid_files.h"
#include "table/acid/compaction.h"
#include "table/scan/listing.h"
#include "table/upkeep_thresholds.h"

namespace skep {
// Hive's rules, in its order. Every comparison is strict.
std::optional<CompactionKind> NeededAcidCompaction(TableContext& context, const Table& table,
                                                   const Partition& partition) {
  const acid::Snapshot writes = context.transactions.CurrentWrites(table.id);
  const AcidPartition state(context.fs, partition,
                            context.fs.ListWithContents(partition.location).value_or(Listing()),
                            writes);
  const acid::Selection& selection = state.selection();
  if (selection.deltas.empty()) {
    return selection.obsolete.empty() ? std::nullopt : std::optional(CompactionKind::kMajor);
  }
  if (std::ssize(writes.aborted) > context.settings.Number("hive.compactor.abortedtxn.threshold")) {
    return CompactionKind::kMajor;
  }
  auto delta_bytes = static_cast<double>(Measure(state.DeleteFiles()).bytes);
  double base_bytes = 0;
  for (const AcidFile& file : state.Files(table, /*row_ids=*/false)) {
    const bool delta = file.directory && file.directory->kind == acid::DirectoryKind::kDelta;
    (delta ? delta_bytes : base_bytes) += static_cast<double>(file.file.size);
  }
  if (base_bytes > 0 &&
      delta_bytes / base_bytes >
          CompactionThreshold(context.settings, table, "hive.compactor.delta.pct.threshold")) {
    return CompactionKind::kMajor;
  }
  if (static_cast<double>(selection.deltas.size()) >
      CompactionThreshold(context.settings, table, "hive.compactor.delta.num.threshold")) {
    return base_bytes == 0 || !IsFullAcid(table) ? CompactionKind::kMajor : CompactionKind::kMinor;
  }
  return std::nullopt;
}

}  // namespace skep
