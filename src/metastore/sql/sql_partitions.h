// The catalog's partitions, kept in an SQL database. No call does work for any partition but those
// that it returns or changes.
#pragma once

#include <span>
#include <vector>

#include "metastore/catalog.h"
#include "metastore/records.h"
#include "metastore/sql/record_cache.h"
#include "metastore/sql/sql_database.h"

namespace skep {

class SqlPartitions {
 public:
  SqlPartitions(SqlDatabase& database, const Records& records)
      : sql_(database), records_(records) {}

  std::vector<Partition> List(std::int64_t table_id, const KeyRange& keys) const;
  std::vector<Partition> ListDisplaced(std::int64_t table_id) const;
  std::int64_t Count(std::int64_t table_id) const;

  // These two only inside SqlDatabase::Write.
  void Put(std::int64_t table_id, std::span<const PutPartition* const> changes);
  void Drop(std::int64_t table_id, std::span<const DropPartition* const> changes);

 private:
  std::vector<Partition> Load(const std::vector<SqlRow>& rows) const;
  std::vector<std::int64_t> StorageIds(std::int64_t table_id,
                                       std::span<const PutPartition* const> changes);
  std::int64_t StorageId(std::int64_t table_id, std::string_view home, const Storage& storage);
  void AddToCount(std::int64_t table_id, std::int64_t difference);

  SqlDatabase& sql_;
  const Records& records_;
  mutable RecordCache<Storage> storages_;
};

}  // namespace skep
