// Groups by a number in place of a small table's strings.
//
// When a large table is joined with a small one and grouped by the small one's columns, each of its
// rows would carry, hash and compare those columns. Instead each combination of them gets a code as
// the small table is read, and the groups' codes are turned back at the end.
#pragma once

#include <duckdb/planner/binder.hpp>

#include "engine/lineage.h"

namespace skep {

inline constexpr const char* kEncodeFunction = "code";
inline constexpr const char* kDecodeFunction = "decode";

// Every operator must have its estimate.
void GroupByCodes(duckdb::Binder& binder, duckdb::LogicalOperator& plan);

}  // namespace skep
