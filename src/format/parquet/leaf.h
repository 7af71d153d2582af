// The Hive type of a primitive Parquet column, and how its stored values become that type's.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "format/parquet/time_rules.h"
#include "format/scan_losses.h"
#include "functions/function.h"

namespace skep::parquet {

struct Leaf {
  enum class Kind { kPlain, kUnsigned, kHalfFloat, kHybridDate, kInt96, kTimestamp };

  Kind kind = Kind::kPlain;
  Type stored;                      // As DuckDB decodes it.
  Type natural;                     // What it stands for.
  std::int64_t nanos_per_unit = 1;  // For kTimestamp.
  std::optional<Clock> clock;       // For kInt96 and kTimestamp.
};

// The declared type settles what the file leaves open, such as whether bytes are text. Nullopt if
// Hive has no type for the column.
std::optional<Leaf> DescribeLeaf(const thrift::SchemaElement& element, const Type& declared,
                                 const TimeRules& rules);

// The type of the values as they lie in the file, whatever their annotation.
Type PhysicalTypeOf(const thrift::SchemaElement& element);

// Whether the column is marked as holding nothing but NULL.
bool IsNullType(const thrift::SchemaElement& element);

struct Step {
  Type result;
  Kernel kernel;
};

// From the stored values to the declared type, for which CanReadAs must hold. Empty if they are the
// same bit for bit.
std::vector<Step> ConversionSteps(const Leaf& leaf, const Type& declared, const Settings& settings,
                                  LossSite site);

}  // namespace skep::parquet
