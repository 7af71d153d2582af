#include "inspect/census.h"

#include "fs/paths.h"
#include "fs/trees.h"
#include "model/capabilities.h"
#include "settings/resources.h"
#include "table/partitions.h"

namespace skep {
namespace {

PartitionCensus Inspect(TableContext& context, const Table& table, Partition partition) {
  PartitionCensus census{std::move(partition)};
  std::optional<Listing> entries = context.fs.ListWithContents(census.partition.location);
  census.missing = !entries;
  for (const FileInfo& entry : entries.value_or(Listing())) {
    const std::string_view name = BaseName(entry.path);
    const bool delta = name.starts_with("delta_") || name.starts_with("delete_delta_");
    census.deltas += delta && entry.is_directory && CapabilitiesOf(table).keeps_versions ? 1 : 0;
  }
  for (FileInfo& file : DataFilesAmong(context.fs, std::move(entries).value_or(Listing()))) {
    if (file.size > 0) {
      census.bytes += file.size;
      census.files.push_back(std::move(file));
    }
  }
  return census;
}

}  // namespace

Census TakeCensus(TableContext& context, Table table) {
  Census census;
  std::vector<Partition> partitions = PartitionsOrTable(context.catalog, table);
  census.partitions.resize(partitions.size());
  ParallelFor(partitions.size(), IoThreads(table.location), [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    census.partitions[i] = Inspect(context, table, std::move(partitions[i]));
  });
  for (const PartitionCensus& partition : census.partitions) {
    census.bytes += partition.bytes;
  }
  if (table.IsPartitioned()) {
    census.survey = SurveyPartitions(context, table, SurveyOptions());
  }
  census.table = std::move(table);
  return census;
}

}  // namespace skep
