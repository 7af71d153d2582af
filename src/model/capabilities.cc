#include "model/capabilities.h"

#include <string>

#include "base/strings.h"
#include "model/declared_format.h"

namespace skep {

bool IsTransactional(const Table& table) {
  return IsTrue(table.properties, "transactional");
}

bool IsFullAcid(const Table& table) {
  const std::string kind = FindProperty(table.properties, "transactional_properties").value_or("");
  return IsTransactional(table) && !EqualsIgnoreCase(kind, "insert_only");
}

// Scripts for Athena set table_type, which alone does not change what the files are.
bool IsIceberg(const Table& table) {
  return EqualsIgnoreCase(FindProperty(table.properties, "table_type").value_or(""), "iceberg") &&
         table.kind != TableKind::kView &&
         (table.version ||
          !FindProperty(table.properties, kMetadataLocationProperty).value_or("").empty());
}

Capabilities CapabilitiesOf(const Table& table) {
  if (IsIceberg(table)) {
    return {.keeps_versions = true,
            .accepts_writes = !table.foreign,
            .changes_rows = !table.foreign,
            .has_row_ids = true,
            .is_compacted = true,
            .has_own_metadata = true};
  }
  const bool transactional = IsTransactional(table);
  return {.keeps_versions = transactional || table.foreign,
          .has_snapshots = transactional && !table.foreign,
          .accepts_writes = !table.foreign,
          .changes_rows = IsFullAcid(table) && !table.foreign,
          // Files from elsewhere may have them, unless the table is declared insert-only.
          .has_row_ids = transactional ? IsFullAcid(table) : table.foreign,
          .is_compacted = transactional,
          .has_fixed_layout = transactional};
}

}  // namespace skep
