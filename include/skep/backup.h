// What Session::Backup gives. docs/backups.md describes the process.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace skep {

// A directory outside the warehouse. The backup's catalog still points to it.
struct ExternalLocation {
  std::string table;  // "database.table"
  std::string location;
  std::int64_t partitions = 0;  // If it stands for some partitions, and not for the whole table.
};

struct BackupReport {
  std::int64_t tables = 0;  // Without those that lie outside.
  std::int64_t files = 0;   // In the backup, as it now is.
  std::int64_t bytes = 0;
  std::int64_t copied_files = 0;  // By this run.
  std::int64_t copied_bytes = 0;
  std::vector<ExternalLocation> left_out;
};

}  // namespace skep
