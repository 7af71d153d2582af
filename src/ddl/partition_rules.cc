#include "ddl/partition_rules.h"

#include <optional>

#include <fmt/format.h>

#include "ddl/drop_rules.h"
#include "ddl/table_definition.h"
#include "fs/paths.h"
#include "model/capabilities.h"
#include "model/translated_table.h"
#include "table/acid/adoption.h"

namespace skep {

Error PartitionExists(const Table& table, const std::string& name, std::string hint) {
  return {ErrorCode::kInvalid,
          fmt::format("{} already has a partition {}", table.name.ToString(), name),
          std::move(hint)};
}

void PlanAddPartition(Statement& statement, Publication& publication, const Table& table,
                      Partition partition, bool is_read_only) {
  CheckBucketColumns(*partition.storage);
  if (OwnsFiles(table)) {
    CheckMayOwn(statement.tables, partition.location);
  }
  if (!is_read_only) {
    publication.MakeDirectories(partition.location);
  }
  publication.Change(MakePutPartition(table, std::move(partition)));
}

bool IsWarehousesOwn(Statement& statement, const Table& table) {
  return CapabilitiesOf(table).has_snapshots &&
         (IsWithin(table.location, statement.tables.warehouse) ||
          statement.catalog().ProposeLocation(table) == table.location);
}

bool PlanFoundFiles(Statement& statement, Publication& publication, Table table,
                    const std::vector<acid::Directory>& found, bool is_ours) {
  if (!found.empty()) {
    const std::optional<AdoptWrites> adoption =
        ReviewFoundFiles(statement.tables, publication, table, found, is_ours);
    CheckDefinition(statement, table);
    publication.Change(PutTable{table});
    if (adoption) {
      publication.Change(*adoption);
    }
  }
  return !CapabilitiesOf(table).accepts_writes;
}

void PlanRenamePartition(Statement& statement, Publication& publication, const Table& table,
                         const Partition& old, const std::string& new_name) {
  if (statement.catalog().FindPartition(table, new_name)) {
    throw PartitionExists(table, new_name);
  }
  Partition renamed = old;
  renamed.name = new_name;
  const std::string location = JoinPath(table.location, new_name);
  if ((table.kind == TableKind::kManaged || IsTranslatedToExternal(table)) &&
      CapabilitiesOf(table).accepts_writes && IsWithin(old.location, table.location) &&
      old.location != table.location && old.location != location) {
    if (PlanMoveDirectory(statement, publication, Owner::OfPartitions(table, {old.name}),
                          old.location, location)) {
      renamed.location = location;
      PlanTidyParents(publication, table, {&old, 1});
    }
  }
  publication.Change(DropPartition{table.name, old.name, new_name});
  publication.Change(MakePutPartition(table, std::move(renamed)));
}

bool PlanMoveDirectory(Statement& statement, Publication& publication, const Owner& owner,
                       const std::string& from, const std::string& to) {
  const Ruling source = publication.rule().Judge(from, Extent::kEntry, owner);
  const Ruling target = publication.rule().Judge(to, Extent::kContents, owner);
  std::string reason = source.permit ? target.reason : source.reason;
  if (reason.empty() && statement.tables.occupancy->WasLeft(to) && statement.fs.Stat(to)) {
    reason = to + " holds files that a DROP had to leave";
  }
  if (!reason.empty()) {
    statement.warnings.Add(
        fmt::format("The directory {} was not moved, because {}.", from, reason));
    return false;
  }
  PlanPermittedMove(statement, publication, *source.permit, to);
  return true;
}

void PlanPermittedMove(Statement& statement, Publication& publication, const Permit& permit,
                       const std::string& to) {
  const std::string& from = permit.path();
  if (statement.fs.Stat(to)) {
    throw Error(ErrorCode::kInvalidPath,
                fmt::format("cannot move {} to {}, which exists", from, to),
                "Move or remove what is there.");
  }
  if (statement.fs.Stat(from)) {
    publication.MakeDirectories(ParentPath(to));
    publication.Move(permit, from, to);
  }
}

}  // namespace skep
