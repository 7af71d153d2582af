#include "session/temporary_tables.h"

#include "session/table_definition.h"
#include "session/temporary_transactions.h"

namespace skep {

TemporaryTables::TemporaryTables(Metastore& metastore)
    : catalog_(metastore.catalog(), directory_),
      transactions_(WithTemporaryTables(metastore.transactions(), catalog_, directory_)) {}

std::vector<Table> TemporaryTables::ToDeleteAtEnd() const {
  std::vector<Table> tables = catalog_.AllTemporary();
  std::erase_if(tables, [&](const Table& table) {
    return !OwnsFiles(table) || !began_empty_.contains(table.location);
  });
  return tables;
}

}  // namespace skep
