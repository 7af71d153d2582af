#include "table/write/write_spec.h"

#include <algorithm>
#include <memory>
#include <optional>

#include <fmt/format.h>

#include "base/process.h"
#include "fs/paths.h"
#include "layout/partition_projection.h"
#include "layout/storage_formats.h"
#include "model/capabilities.h"
#include "table/commit/placement.h"
#include "table/partitions.h"

namespace skep {
namespace {

// Whether text written as `from` and parsed as `to` is the value that a cast would give.
bool ParsesAsCast(const Type& from, const Type& to) {
  return from == to || to.IsText() || (from.IsNumeric() && to == TypeKind::kDouble) ||
         (from.IsInteger() && to.IsNumeric() && from.kind() < to.kind());
}

// A partition has one list of columns, so its old rows take the types of the new ones.
void WarnOfRetypedText(TableContext& context, const Table& table, const Storage& old) {
  const std::vector<Field>& columns = table.storage.columns;
  for (std::size_t i = 0; i < std::min(old.columns.size(), columns.size()); ++i) {
    if (!ParsesAsCast(old.columns[i].type, columns[i].type)) {
      context.warnings.Add(fmt::format(
          "rows were added to a partition of {} in which column {} was {}. Its old text is now "
          "read as {}, and is NULL where it is not one.",
          table.name.ToString(), columns[i].name, old.columns[i].type.ToString(),
          columns[i].type.ToString()));
    }
  }
}

void RefuseRetypedBytes(const Table& table, const Partition& partition) {
  if (const auto column = FindReencodedColumn(partition.storage->columns, table.storage.columns)) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("cannot add files to partition {} of {}, whose files have column {} as "
                    "{} and do not say so",
                    partition.name, table.name.ToString(), column->name, column->type.ToString()),
        "Rewrite the partition first: INSERT OVERWRITE it with a SELECT of its rows.");
  }
}

// Recovery can register both "month=6" and "month=06". To replace one would leave the other's rows.
std::optional<Partition> FindOnlySpelling(Catalog& catalog, const Table& table,
                                          const std::string& name) {
  std::vector<Partition> found = catalog.PartitionsUnder(table, name);
  if (found.size() > 1) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("cannot overwrite one of the partitions {} and {} of {}, which have the "
                    "same values",
                    found[0].name, found[1].name, table.name.ToString()),
        "DROP PARTITION drops them both. Then insert the rows.");
  }
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

}  // namespace

Partition PartitionToWrite(TableContext& context, const Table& table, const std::string& name,
                           bool overwrite) {
  RefusePartitionProjection(table, "write to");
  Storage storage = table.storage;
  std::optional<Partition> partition = overwrite && table.IsPartitioned()
                                           ? FindOnlySpelling(context.catalog, table, name)
                                           : FindPartitionOrTable(context.catalog, table, name);
  if (!partition) {
    CheckPartitionNameLength(name);
    partition = {
        .name = name, .location = PlacePartition(context, table, name), .created = NowSeconds()};
  } else if (!overwrite || CapabilitiesOf(table).keeps_versions) {
    // The new files must match the old, whatever the table has been altered to since. An overwrite
    // of a transactional partition leaves the old files for older snapshots.
    storage = *partition->storage;
    if (!overwrite && TraitsOf(storage).has_text) {
      WarnOfRetypedText(context, table, storage);
    } else if (TraitsOf(storage).has_untyped_bytes) {
      RefuseRetypedBytes(table, *partition);
    }
    storage.columns = table.storage.columns;
  }
  partition->storage = std::make_shared<const Storage>(std::move(storage));
  return std::move(*partition);
}

FilePlace PlaceIn(const Table& table, const Partition& partition,
                  std::string_view version_directory) {
  const bool is_private = !version_directory.empty();
  return {is_private ? JoinPath(partition.location, version_directory) : partition.location,
          IsWithin(partition.location, table.location) ? table.location : partition.location,
          is_private};
}

Table StartTableChanges(TableContext& context, Publication& publication, const Table& table) {
  if (table.id != TableId{}) {
    return context.catalog.GetTable(table.name);
  }
  if (table.IsPartitioned()) {
    publication.MakeDirectories(table.location);
    publication.Change(PutTable{table});
  }
  return table;
}

}  // namespace skep
