// How many rows the steps of DuckDB's logical plan will give.
#pragma once

#include <duckdb/planner/joinside.hpp>

#include "engine/key_transfer.h"

namespace skep {

struct ColumnEstimate {
  std::optional<double> distinct;  // Only if it was counted.
  double rows = 0;                 // Of the step that made the values, and so a bound on that.
  double table_rows = 0;           // The same, before that step's conditions.
  const duckdb::LogicalOperator* maker = nullptr;
};

class Estimates {
 public:
  Estimates(duckdb::ClientContext& client, DistinctCounts counts)
      : client_(client), counts_(std::move(counts)) {}

  // Sets the operator's estimate, given those of its children.
  void Add(duckdb::LogicalOperator& op);

  static double RowsOf(const duckdb::LogicalOperator& op);
  static void SetRows(duckdb::LogicalOperator& op, double rows);
  // The operators that make its columns must have been added.
  ColumnEstimate Of(const duckdb::Expression& expression) const;
  // The share of rows that pass.
  double Selectivity(const duckdb::Expression& condition) const;

  // Among that many rows.
  double GroupCount(const duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& keys,
                    double rows) const;
  // The number of different keys on one side of an equality.
  static double DistinctKeys(const ColumnEstimate& own, const ColumnEstimate& other);
  // For a join with conditions, and inputs of these sizes.
  double JoinRows(const duckdb::LogicalOperator& join, double left, double right) const;

  // The correlated joins whose right sides are being planned, the innermost last.
  std::vector<const duckdb::LogicalOperator*> delim_joins;

 private:
  double Rows(duckdb::LogicalOperator& op);
  double ScanRows(duckdb::LogicalOperator& op);

  duckdb::ClientContext& client_;
  const DistinctCounts counts_;
  std::map<std::pair<duckdb::idx_t, duckdb::idx_t>, ColumnEstimate> columns_;  // By binding.
};

}  // namespace skep
