#include "table/kinds/kinds.h"

#include "model/declared_format.h"
#include "table/acid/acid_format.h"
#include "table/commit/locking.h"
#include "table/iceberg/iceberg_format.h"
#include "table/plain/plain_format.h"

namespace skep {

const TableFormat& TableFormatOf(const Table& table) {
  if (IsIceberg(table)) {
    return IcebergFormat();
  }
  if (table.foreign) {
    return ForeignFormat();
  }
  if (!IsTransactional(table)) {
    return PlainFormat();
  }
  return IsFullAcid(table) ? FullAcidFormat() : InsertOnlyFormat();
}

std::vector<Lock> WriterLocks(const Table& table, const std::string& scope, bool overwrite) {
  TableFormatOf(table).CheckWritable(table);
  return PartitionLocks(overwrite ? LockMode::kOverwrite : LockMode::kAppend, table, {&scope, 1});
}

}  // namespace skep
