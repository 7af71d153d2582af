// The list of the trash, for a metastore that has no place for it: a file for each entry, in
// <warehouse>/.skep/trash-list. Its name is "<id>.<when it expires>".
#pragma once

#include "fs/file_system.h"
#include "metastore/catalog.h"
#include "metastore/records.h"
#include "metastore/thrift/connection.h"
#include "metastore/trash.h"

namespace skep::hms {

class TrashFiles final : public Trash {
 public:
  TrashFiles(Connection& connection, FileSystem& fs, const std::string& warehouse);

  std::vector<TrashEntry> List() override { return ListUpTo(INT64_MAX); }
  std::vector<TrashEntry> ListOf(TableId table) override;
  std::vector<TrashEntry> ListExpired() override;
  Dropped Load(const std::string& id) override;
  bool TryExpire(const TrashEntry& entry) override;
  void Forget(const TrashEntry& entry) override;

  // Each can be done twice.
  void Put(const PutTrash& change);
  void Expire(const std::string& id);

 private:
  std::vector<TrashEntry> ListUpTo(std::int64_t expiry);
  std::vector<std::string> FilesOf(const std::string& id);
  // Nullopt if another has just removed it.
  std::optional<Properties> Read(const std::string& path);

  Connection& connection_;
  FileSystem& fs_;
  const Records records_;
  const std::string directory_;
};

}  // namespace skep::hms
