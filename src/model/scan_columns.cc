#include "model/scan_columns.h"

#include "model/capabilities.h"

namespace skep {

Type RowIdType() {
  return Type::Struct(
      {{"writeid", TypeKind::kBigInt}, {"bucketid", TypeKind::kInt}, {"rowid", TypeKind::kBigInt}});
}

std::vector<Field> ScanColumns(const Table& table) {
  std::vector<Field> columns = table.AllColumns();
  columns.push_back({"input__file__name", TypeKind::kString});
  columns.push_back({"block__offset__inside__file", TypeKind::kBigInt});
  if (CapabilitiesOf(table).has_row_ids) {
    columns.push_back({"row__id", RowIdType()});
    columns.push_back({"PARTITION", TypeKind::kString});
  }
  return columns;
}

std::size_t ScanColumnIndex(const Table& table, VirtualColumn column) {
  return table.storage.columns.size() + table.partition_columns.size() +
         static_cast<std::size_t>(column);
}

}  // namespace skep
