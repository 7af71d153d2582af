// The filters by which clients choose partitions and tables, such as
//   (region) in ("eu", "us") and day >= 2024-05-06 and slot like "07.*"
#pragma once

#include <string>
#include <vector>

#include "layout/partition_key.h"
#include "model/table.h"

namespace skep::hms {

struct Filter {
  enum class Kind {
    kAnd,
    kOr,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kLike,  // Only "." and ".*" are special.
  };

  Kind kind = Kind::kAnd;
  std::vector<Filter> terms;  // Of the first two. With none, kAnd always holds.
  std::string key;
  std::string literal;
};

// Throws kSyntax.
Filter ParseFilter(std::string_view text);

// Compares by the types of the partition columns. Throws if a key or a literal does not fit them.
bool SelectsPartition(const Filter& filter, const Table& table, const std::string& name);
// Covers every partition that the filter selects.
KeyRange RangeOf(const Filter& filter, const Table& table);

// Its keys are Hive's hive_filter_field_*.
bool SelectsTable(const Filter& filter, const Table& table);

}  // namespace skep::hms
