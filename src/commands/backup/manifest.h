// What a backup records of itself, so that the next run can tell what is new in the warehouse, and
// that nobody has put anything into the backup. It is replaced in the backup's own commit.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "table/commit/publication.h"

namespace skep {

struct Manifest {
  struct File {
    std::string original;  // The size, time and identity that it had.
    std::int64_t copy_modified = 0;
  };

  // What no history would show a change of: the databases, the names of their tables, the views,
  // and where Iceberg tables stand.
  std::string outline;
  std::map<std::string, File> files;  // By path below the warehouse.
};

// Empty before the first backup.
Manifest ReadManifest(TableContext& backup);
void PlanManifest(TableContext& backup, Publication& publication, const Manifest& manifest);

// Of the catalog that these changes make.
std::string OutlineOf(std::span<const CatalogChange> changes);

// Throws if statements have changed the backup's catalog since it was made.
void RequireUntouched(TableContext& backup, const Manifest& manifest);
Error WasTouched(const TableContext& backup, const std::string& what);

}  // namespace skep
