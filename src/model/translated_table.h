// Hive 4's metastore keeps only transactional tables as managed ones. It stores any other managed
// table as an external one with two more properties: 'external.table.purge', so that DROP and
// TRUNCATE still delete its files, and the mark below, so that they still follow a rename.
#pragma once

#include "model/table.h"

namespace skep {

inline constexpr const char* kTranslatedProperty = "TRANSLATED_TO_EXTERNAL";

inline bool IsTranslatedToExternal(const Table& table) {
  return table.kind == TableKind::kExternal && IsTrue(table.properties, kTranslatedProperty);
}

}  // namespace skep
