// What Session::Migrate takes and gives. docs/migrating-to-iceberg.md describes the process.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace skep {

// Some of a table's data files, which are all treated alike.
struct FileGroup {
  enum class Action { kKeep, kCopy, kRewrite, kLeaveOut };

  Action action = Action::kKeep;
  std::string reason;  // Completes "... because". Empty for files that are kept.
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

// What both the old files and the new ones were found to hold.
struct PartitionCheck {
  std::string partition;  // Empty if the table has none.
  std::int64_t rows = 0;
  std::uint64_t checksum = 0;  // Of the rows, whatever their order.
};

struct TableMigration {
  enum class Outcome { kPlanned, kConverted, kSkipped, kRefused };

  std::string table;  // With its database.
  Outcome outcome = Outcome::kPlanned;
  std::string reason;  // Why it was skipped or refused.
  std::string hint;
  std::vector<FileGroup> groups;
  std::vector<std::string> notes;          // Sentences on what differs in the new table.
  std::vector<PartitionCheck> partitions;  // Those that have files.
  std::int64_t resumed_partitions = 0;     // That an earlier run had finished.
  std::string metadata_file;               // The URI by which another catalog can register it.
  // Summed over the partitions, some of which are converted at the same time.
  double seconds_writing = 0;
  double seconds_checking = 0;
};

struct MigrateOptions {
  std::vector<std::string> names;  // Each "database" or "database.table". Empty for all.
  bool dry_run = false;
  // If set, the new tables are made under this path or URL, and the old ones stay as they are.
  std::string into;
  // Called as each table is finished with.
  std::function<void(const TableMigration&)> on_table;
};

// Sentences on what becomes of its files, and then its notes.
std::vector<std::string> DescribeMigration(const TableMigration& report);

}  // namespace skep
