// The list of the trash, kept in an SQL database.
#pragma once

#include "metastore/catalog.h"
#include "metastore/records.h"
#include "metastore/sql/sql_database.h"
#include "metastore/trash.h"

namespace skep {

class SqlTrash final : public Trash {
 public:
  SqlTrash(SqlDatabase& database, const Records& records) : sql_(database), records_(records) {}

  std::vector<TrashEntry> List() override;
  std::vector<TrashEntry> ListOf(TableId table) override;
  std::vector<TrashEntry> ListExpired() override;
  Dropped Load(const std::string& id) override;
  bool TryExpire(const TrashEntry& entry) override;
  void Forget(const TrashEntry& entry) override;
  void Scrub() override;

  // These two only inside SqlDatabase::Write.
  void Put(const PutTrash& change, std::int64_t now);
  void Expire(const std::string& id);

 private:
  std::vector<TrashEntry> Select(const char* query, std::initializer_list<SqlParameter> parameters);
  // For work that frees space, which a full disk must not prevent.
  void Write(Durability durability, const std::function<void()>& work);

  SqlDatabase& sql_;
  const Records& records_;
};

}  // namespace skep
