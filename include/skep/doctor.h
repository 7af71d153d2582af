// What Session::Diagnose finds out about how tables lie on disk.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace skep {

struct DoctorOptions {
  std::string table;    // "name" or "database.name". Empty for every table of the current database.
  bool verify = false;  // Checks every byte of every file, and that each row is in its bucket.
};

// How many sizes are at least `from` bytes, and less than `to`.
struct SizeRange {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t count = 0;
};

struct Diagnosis {
  std::string kind;                     // Such as "small_files". docs/doctor.md lists them.
  std::string message;                  // A sentence.
  std::vector<std::string> statements;  // HiveQL that mends it, without semicolons.
};

struct ColumnCardinality {
  std::string column;
  std::int64_t distinct = 0;
};

// A layout for a table that has no partitions.
struct LayoutProposal {
  std::int64_t rows = 0;
  std::vector<ColumnCardinality> cardinalities;
  std::string partition_column;  // Empty if none suits.
  std::string bucket_column;     // Likewise.
  int buckets = 0;
  std::string statement;  // Makes a copy of the table with that layout.
};

struct TableReport {
  std::string table;  // With its database.
  std::int64_t partitions = 0;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
  std::vector<SizeRange> partition_sizes;
  std::vector<SizeRange> file_sizes;
  std::vector<Diagnosis> findings;
  std::optional<LayoutProposal> proposal;
  // Only from `verify`: the files that could be decoded, but not checked byte for byte.
  std::optional<std::vector<std::string>> files_without_checksums;
};

}  // namespace skep
