// Tables' histories, kept in an SQL database.
#pragma once

#include "metastore/history.h"
#include "metastore/records.h"
#include "metastore/sql/sql_database.h"

namespace skep {

// A metastore that cannot be migrated, because it is read-only, may be older and have none.
inline constexpr std::int64_t kFirstSchemaWithUndo = 3;

class SqlHistory final : public History {
 public:
  SqlHistory(SqlDatabase& database, const Records& records) : sql_(database), records_(records) {}

  std::vector<Revision> List(TableId table) override;
  std::optional<Revision> Latest(TableId table) override;
  std::optional<Revision> Find(TableId table, const std::string& token) override;
  std::vector<Undo> UndoAfter(TableId table, std::int64_t step) override;
  std::int64_t LatestExpiry(TableId table) override;
  std::optional<Fingerprint> FindFingerprint(TableId table, const std::string& partition) override;
  std::map<std::string, Fingerprint> Fingerprints(TableId table) override;
  std::optional<TableName> NameOf(TableId table) override;

  // These two only inside SqlDatabase::Write.
  void Append(TableId table, const NewRevision& next, std::int64_t now);
  // Also makes the files that the table has in the trash expire.
  void Erase(TableId table);

 private:
  std::vector<Revision> Load(const std::vector<SqlRow>& rows) const;
  void Insert(TableId table, Revision& revision, const Undo& undo, const Revision& previous);
  void StoreFingerprints(TableId table, const std::vector<NewFingerprint>& fingerprints);
  void EraseRevisions(TableId table);
  void Trim(TableId table, const Revision& latest);

  SqlDatabase& sql_;
  const Records& records_;
};

}  // namespace skep
