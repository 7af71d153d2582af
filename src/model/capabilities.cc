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

Capabilities CapabilitiesOf(const Table& table) {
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
