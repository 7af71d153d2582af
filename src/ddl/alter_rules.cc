#include "ddl/alter_rules.h"

#include <fmt/format.h>

#include "ddl/partition_rules.h"
#include "ddl/table_definition.h"
#include "fs/paths.h"
#include "layout/storage_formats.h"
#include "model/capabilities.h"
#include "model/translated_table.h"
#include "table/acid/acid_files.h"
#include "table/acid/adoption.h"
#include "table/kinds/kinds.h"

namespace skep {
namespace {

// Where the table lies once it has its new name.
std::string LocationAfterRename(Catalog& catalog, const Table& table, const Table& renamed) {
  std::string location = DefaultLocation(catalog, renamed);
  const bool moves =
      IsTranslatedToExternal(table)
          ? RootOf(location) == RootOf(table.location) && !IsWithin(location, table.location)
          : table.kind == TableKind::kManaged && table.location == DefaultLocation(catalog, table);
  // Iceberg's metadata has absolute paths.
  const Capabilities can = CapabilitiesOf(table);
  return moves && can.accepts_writes && !can.has_own_metadata ? location : table.location;
}

}  // namespace

void CheckNewFormat(Statement& statement, const Table& before, const Table& after) {
  if (GuardsOrcFiles(statement, before, before.storage) &&
      FileFormatOf(after.storage) != FileFormat::kOrc) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("the ORC files of {} could not be read as {}", before.name.ToString(),
                            FormatName(after.storage)),
                CapabilitiesOf(before).has_fixed_layout
                    ? "Copy the rows to a new table with CREATE TABLE ... AS SELECT."
                    : "SET hive.exec.schema.evolution=false to change the format all the same.");
  }
  if (before.storage.input_format == after.storage.input_format &&
      TraitsOf(before.storage).has_untyped_bytes != TraitsOf(after.storage).has_untyped_bytes &&
      statement.settings.Flag("hive.exec.schema.evolution") &&
      !ListDataFiles(statement.fs, before.location).empty()) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("the files of {} do not say whether they hold text or binary values, "
                            "so that SerDe would misread them",
                            before.name.ToString()),
                "SET hive.exec.schema.evolution=false if it is the one that wrote them.");
  }
}

void PlanEditedTable(Statement& statement, Publication& publication, const Table& table,
                     Table edited, bool looks_at_files) {
  TableFormatOf(table).CheckRedefinition(table, edited);
  std::optional<AdoptWrites> adoption;
  if (looks_at_files) {
    adoption = ReviewFoundFiles(statement.tables, publication, edited,
                                FindAcidDirectories(statement.tables, edited), false);
  }
  DeclaredSnapshot(edited);  // Throws if it is malformed.
  CheckDefinition(statement, edited);
  if (!table.IsPartitioned()) {
    CheckNewFormat(statement, table, edited);
  }
  publication.Change(PutTable{edited});
  if (adoption) {
    publication.Change(std::move(*adoption));
  } else {
    TableFormatOf(edited).PlanConversion(statement.tables, publication, table, edited);
  }
}

void PlanRename(Statement& statement, Publication& publication, const Table& table,
                const TableName& name, bool may_move) {
  Catalog& catalog = statement.catalog();
  Table renamed = table;
  renamed.name = name;
  for (Constraint& constraint : renamed.constraints) {
    constraint.parent = constraint.parent == table.name ? name : constraint.parent;
  }
  const std::string location = LocationAfterRename(catalog, table, renamed);
  const bool moves =
      may_move && location != table.location &&
      PlanMoveDirectory(statement, publication, Owner::OfTable(table), table.location, location);
  renamed.location = moves ? location : table.location;
  publication.Change(PutTable{renamed});
  if (moves) {
    for (Partition& partition : catalog.ListPartitions(table)) {
      if (IsWithin(partition.location, table.location)) {
        partition.location.replace(0, table.location.size(), location);
        publication.Change(MakePutPartition(renamed, std::move(partition)));
      }
    }
  }
}

bool GuardsOrcFiles(const Statement& statement, const Table& table, const Storage& storage) {
  return FileFormatOf(storage) == FileFormat::kOrc &&
         (CapabilitiesOf(table).has_fixed_layout ||
          statement.settings.Flag("hive.exec.schema.evolution"));
}

}  // namespace skep
