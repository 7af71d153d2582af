
#include <fmt/format.h>

#include "base/strings.h"
#include "model/capabilities.h"
#include "model/declared_format.h"
#include "table/acid/acid_files.h"
#include "table/acid/compaction.h"
#include "table/scan/listing.h"
#include "types/value_text.h"

namespace skep {
namespace {

double Threshold(const TableContext& context, const Table& table, const std::string& setting) {
  const std::optional<std::string> own =
      FindProperty(table.properties, "compactorthreshold." + setting);
  const std::optional<double> value = ParseDouble(own.value_or(context.settings.Text(setting)));
  if (!value) {
    throw Error(ErrorCode::kInvalid, fmt::format("'compactorthreshold.{}' of {} is not a number",
                                                 setting, table.name.ToString()));
  }
  return *value;
}

// Hive's rules, in its order. Every comparison is strict.
std::optional<CompactionKind> Decide(TableContext& context, const Table& table,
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
      delta_bytes / base_bytes > Threshold(context, table, "hive.compactor.delta.pct.threshold")) {
    return CompactionKind::kMajor;
  }
  if (static_cast<double>(selection.deltas.size()) >
      Threshold(context, table, "hive.compactor.delta.num.threshold")) {
    return base_bytes == 0 || !IsFullAcid(table) ? CompactionKind::kMajor : CompactionKind::kMinor;
  }
  return std::nullopt;
}

}  // namespace

std::optional<CompactionId> InitiateCompaction(TableContext& context, const Table& table,
                                               const Partition& partition) {
  if (!CapabilitiesOf(table).has_snapshots || IsTrue(table.properties, "no_auto_compaction") ||
      IsTrue(table.properties, "NO_AUTO_COMPACTION")) {
    return std::nullopt;
  }
  Compactions& compactions = context.transactions.compactions();
  std::int64_t failures = 0;
  for (const Compaction& earlier : compactions.List(table.id, partition.name)) {
    if (earlier.IsPending() || earlier.state == CompactionState::kReadyForCleaning) {
      return std::nullopt;
    }
    if (earlier.state != CompactionState::kNotInitiated) {
      failures = earlier.state == CompactionState::kFailed ? failures + 1 : 0;
    }
  }
  const std::optional<CompactionKind> kind = Decide(context, table, partition);
  if (!kind) {
    return std::nullopt;
  }
  Compaction request{.partition = partition.name, .kind = *kind};
  if (failures >= context.settings.Number("hive.compactor.initiator.failed.compacts.threshold")) {
    request.state = CompactionState::kNotInitiated;
    request.message = fmt::format(
        "The last {} failed. Mend the cause, then request one with ALTER TABLE ... COMPACT.",
        Counted(failures, "compaction"));
  }
  return compactions.Request(table, request);
}

}  // namespace skep
