#include "table/splits.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/skew_directories.h"
#include "layout/storage_formats.h"
#include "settings/resources.h"
#include "table/adoption.h"
#include "table/other_table_search.h"

namespace skep {
namespace {

constexpr std::string_view kRecursiveListing =
    "mapreduce.input.fileinputformat.input.dir.recursive";

// Other programs may add and remove files, and Hive reads whatever it finds. So does Skep, but a
// managed table that has shrunk since Skep last wrote it should not do so in silence.
std::optional<std::string> Shortfall(const Table& table, const Partition& partition,
                                     const std::optional<Listing>& files) {
  const std::optional<Statistics>& recorded = partition.statistics;
  if (!files) {
    const bool expected = table.IsPartitioned() || !recorded || recorded->files > 0;
    return expected ? std::optional(partition.location + " does not exist") : std::nullopt;
  }
  const std::int64_t bytes = Measure(*files).bytes;
  if (table.kind != TableKind::kManaged || !recorded || bytes >= recorded->bytes) {
    return std::nullopt;
  }
  return fmt::format("{} holds {} in {}, where Skep left {} in {}", partition.location,
                     Counted(bytes, "byte"), Counted(std::ssize(*files), "file"),
                     Counted(recorded->bytes, "byte"), Counted(recorded->files, "file"));
}

// No directory of the table's own is named after a write id or a transaction that its metastore has
// not yet given out.
void CheckWriteIds(TableContext& context, const Table& table,
                   const std::vector<std::optional<Listing>>& listings) {
  const acid::Snapshot now = context.transactions.CurrentWrites(table.id);
  const std::int64_t last_transaction = now.transactions ? now.transactions->high_water : INT64_MAX;
  for (const std::optional<Listing>& entries : listings) {
    for (std::size_t i = 0; entries && i < entries->size(); ++i) {
      const FileInfo& entry = (*entries)[i];
      const auto name =
          entry.is_directory ? acid::ParseDirectoryName(BaseName(entry.path)) : std::nullopt;
      if (name && (name->last > now.high_water || name->visibility > last_transaction)) {
        throw StrangeWrites(table, entry.path);
      }
    }
  }
}

// Told not to look into subdirectories, Hive fails some queries and leaves their rows out of
// others. It always looks into those of ORC and of skewed values.
void RefuseSubdirectories(const Table& table, const Partition& partition, const Listing& files) {
  if (FormatOf(*partition.storage) == FileFormat::kOrc || HasSkewDirectories(table)) {
    return;
  }
  for (const FileInfo& file : files) {
    if (file.path != partition.location && ParentPath(file.path) != partition.location) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("{} has a file in a subdirectory, and {} is false: {}",
                              table.name.ToString(), kRecursiveListing, file.path),
                  "Set it to true, or move the subdirectory away.");
    }
  }
}

// Searches where a table, or a partition of any table, was pointed at another program's files.
void SearchListings(TableContext& context, const Table& table,
                    std::span<const std::shared_ptr<const Partition>> partitions,
                    const std::vector<std::optional<Listing>>& listings) {
  OtherTableSearch search(context.fs);
  const bool is_suspect = MayLieInOtherTable(table, context.warehouse);
  if (is_suspect && table.IsPartitioned() && !partitions.empty()) {
    search.Suspect(table.location);
  }
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    const std::string& location = partitions[i]->location;
    const bool lies_outside = table.IsPartitioned() && !IsWithin(location, table.location);
    if (!is_suspect && !(lies_outside && SuitsOtherTables(*partitions[i]->storage))) {
      continue;
    }
    if (!table.IsPartitioned() || lies_outside) {
      search.SuspectParents(location);
    }
    for (std::size_t at = 0; listings[i] && at < listings[i]->size(); ++at) {
      const FileInfo& entry = (*listings[i])[at];
      const std::string_view name = BaseName(entry.path);
      search.Meet(location, name);
      if (entry.is_directory && !IsHiddenName(name) && !acid::LooksLikeDirectoryName(name)) {
        search.Suspect(entry.path);
      }
    }
  }
  search.Finish();
}

std::vector<FileSplit> SplitsOf(const Table& table,
                                const std::shared_ptr<const Partition>& partition,
                                std::vector<AcidFile> files) {
  std::vector<FileSplit> splits;
  for (AcidFile& file : files) {
    FileSplit& split = splits.emplace_back(partition, std::move(file.file.path), file.file.size,
                                           ByteRange{0, file.file.size});
    if (MayHaveEvents(table, *partition)) {
      split.acid = std::move(file.source);
    }
  }
  return splits;
}

}  // namespace

std::vector<FileSplit> ListFiles(TableContext& context, const Table& table,
                                 std::span<const std::shared_ptr<const Partition>> partitions,
                                 bool row_ids) {
  constexpr std::size_t kPartitionsPerThread = 64;
  const std::size_t threads =
      IoThreads(partitions.empty() ? "" : partitions[0]->location,
                std::min(ThreadCount(context.settings), partitions.size() / kPartitionsPerThread));
  std::vector<std::optional<Listing>> listings(partitions.size());
  ParallelFor(partitions.size(), threads, [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    listings[i] = context.fs.ListWithContents(partitions[i]->location);
  });
  SearchListings(context, table, partitions, listings);
  const bool tracked = HasWriteIds(table);
  const std::set<std::string> ignored =
      tracked ? context.transaction.LaterOutputs(table.id) : std::set<std::string>();

  if (tracked) {
    CheckWriteIds(context, table, listings);
  }

  const bool is_recursive = context.settings.Flag(kRecursiveListing);
  std::vector<std::vector<FileSplit>> found(partitions.size());
  std::vector<std::optional<std::string>> missing(partitions.size());
  ParallelFor(partitions.size(), threads, [&](std::size_t i) {
    const std::shared_ptr<const Partition>& partition = partitions[i];
    std::optional<Listing>& entries = listings[i];
    if (entries && (IsTransactional(table) || HoldsAcidDirectories(context.fs, *entries))) {
      const AcidPartition state(
          context.fs, *partition, *entries,
          tracked ? context.transaction.SnapshotOf(table.id) : DeclaredSnapshot(table), ignored);
      found[i] = SplitsOf(table, partition, state.Files(table, row_ids));
      if (!tracked && !table.properties.contains(kValidWriteIdsProperty)) {
        context.warnings.Add(AbortedWritesWarning(table));
      }
      return;
    }
    if (entries) {
      entries = DataFilesAmong(context.fs, std::move(*entries));
      if (!is_recursive) {
        RefuseSubdirectories(table, *partition, *entries);
      }
    }
    missing[i] = Shortfall(table, *partition, entries);
    for (FileInfo& file : std::move(entries).value_or(Listing())) {
      if (file.size > 0) {
        found[i].push_back({partition, std::move(file.path), file.size, {0, file.size}});
      }
    }
  });

  std::vector<FileSplit> splits;
  std::vector<std::string> shortfalls;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    std::ranges::move(found[i], std::back_inserter(splits));
    if (missing[i]) {
      shortfalls.push_back(std::move(*missing[i]));
    }
  }
  if (!shortfalls.empty()) {
    const std::string others =
        shortfalls.size() == 1
            ? ""
            : fmt::format(" (and likewise {})",
                          Counted(std::ssize(shortfalls) - 1, "other partition"));
    context.warnings.Add(fmt::format("Rows of {} may be missing: {}{}.", table.name.ToString(),
                                     shortfalls.front(), others));
  }
  return splits;
}

std::int64_t EstimateRows(TableContext& context,
                          std::span<const std::shared_ptr<const Partition>> partitions,
                          bool may_list) {
  constexpr std::int64_t kBytesPerValue = 6;
  constexpr std::int64_t kMostListings = 3;
  constexpr std::int64_t kRowsIfUnknown = 1'000'000;
  std::int64_t rows = 0;
  std::int64_t known = 0;
  std::int64_t listings = 0;
  for (const auto& partition : partitions) {
    std::optional<Statistics> statistics = partition->statistics;
    if ((!statistics || statistics->bytes == 0) && may_list && listings++ < kMostListings) {
      statistics = Measure(ListDataFiles(context.fs, partition->location).value_or(Listing()));
    }
    if (statistics) {
      const std::int64_t row_bytes = kBytesPerValue * std::ssize(partition->storage->columns);
      rows += statistics->rows.value_or(statistics->bytes / row_bytes + 1);
      ++known;
    }
  }
  return known == 0 ? kRowsIfUnknown * std::ssize(partitions)
                    : rows / known * std::ssize(partitions);
}

Statistics Measure(const Listing& files, const std::optional<Statistics>& recorded) {
  Statistics statistics{.files = std::ssize(files)};
  for (const FileInfo& file : files) {
    statistics.bytes += file.size;
  }
  if (statistics.bytes == 0) {
    statistics.rows = 0;
  } else if (recorded && recorded->files == statistics.files &&
             recorded->bytes == statistics.bytes) {
    statistics.rows = recorded->rows;
  }
  return statistics;
}

Statistics MeasureContents(TableContext& context, const Table& table,
                           std::span<const std::shared_ptr<const Partition>> partitions) {
  Statistics total{.rows = 0};
  if (IsTransactional(table) || table.foreign) {
    for (const FileSplit& file : ListFiles(context, table, partitions)) {
      total += {1, file.file_size, 0};
    }
    for (const auto& partition : partitions) {
      total += {0, 0, partition->statistics ? partition->statistics->rows : std::nullopt};
    }
    return total;
  }
  for (const auto& partition : partitions) {
    total += Measure(ListDataFiles(context.fs, partition->location).value_or(Listing()),
                     partition->statistics);
  }
  return total;
}

std::int64_t ChooseSplitSize(std::int64_t total_bytes, std::size_t threads) {
  constexpr std::int64_t kSmallest = std::int64_t{1} << 20;
  constexpr std::int64_t kLargest = std::int64_t{32} << 20;
  constexpr std::int64_t kSplitsPerThread = 8;
  return std::clamp(total_bytes / kSplitsPerThread / static_cast<std::int64_t>(threads), kSmallest,
                    kLargest);
}

}  // namespace skep
