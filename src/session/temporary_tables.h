// A session's temporary tables, and the metastore as it looks with them.
#pragma once

#include <memory>

#include "fs/file_system.h"
#include "fs/temporary_directory.h"
#include "metastore/metastore.h"
#include "session/temporary_catalog.h"

namespace skep {

class TemporaryTables {
 public:
  TemporaryTables(Metastore& metastore, FileSystem& fs);
  // Deletes the files that the tables own.
  ~TemporaryTables();

  TemporaryCatalog& catalog() { return catalog_; }
  Transactions& transactions() { return *transactions_; }
  // For a table that is given no LOCATION.
  std::string NewLocation() { return directory_.NewPath(); }

 private:
  FileSystem& fs_;
  TemporaryDirectory directory_;
  TemporaryCatalog catalog_;
  std::unique_ptr<Transactions> transactions_;
};

}  // namespace skep
