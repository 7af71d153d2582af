#include "statement/temporary_tables.h"

#include "statement/temporary_transactions.h"
#include "table/commit/deletion_rule.h"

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
