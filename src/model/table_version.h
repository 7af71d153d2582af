// One state of a table that keeps its definition and history in files of its own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "skep/value.h"

namespace skep {

// Which state a statement wants. By default, the current one.
struct VersionRequest {
  std::string part;  // The third part of a name: "branch_b", "tag_g", or one such as "snapshots".
  std::optional<std::int64_t> id;
  std::optional<std::string> reference;  // A branch or a tag.
  std::optional<std::int64_t> time;      // Milliseconds since 1970.

  bool HasMoment() const { return id || reference || time; }
  bool IsCurrent() const { return part.empty() && !HasMoment(); }
};

// The table's format derives its own from this. Columns are given by their indexes.
struct TableVersion {
  virtual ~TableVersion() = default;

  std::vector<std::string> partitioning;      // As HiveQL, such as "day(`ts`)".
  std::set<std::size_t> partition_sources;    // The columns that those use.
  std::vector<std::size_t> identity_columns;  // Those that a PARTITION clause can name.
  // Set for a metadata table, which has no files.
  std::shared_ptr<const std::vector<std::vector<Value>>> rows;
};

}  // namespace skep
