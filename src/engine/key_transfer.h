// Carries the keys of a query's joins from scan to scan before the joins are ordered.
//
// Small or filtered tables are read first. Their keys become conditions on the scans that they are
// joined with, however many steps lie between, and those may then be small enough to read in turn.
// So large scans drop rows before decoding them, and join order rests on counts and not on guesses.
#pragma once

#include <map>

#include "engine/lineage.h"

namespace skep {

// For the join keys whose values were seen, the number of different ones, or a bound on it.
using DistinctCounts = std::map<LeafColumn, double>;

// The plan's conditions must have been moved into its scans.
DistinctCounts TransferKeys(duckdb::ClientContext& client, duckdb::LogicalOperator& plan);

}  // namespace skep
