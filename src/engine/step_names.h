// Describes the steps of DuckDB's final plan in the names and types of the user's query.
#pragma once

#include <map>
#include <optional>

#include "engine/lineage.h"
#include "engine/scan_run.h"
#include "plan/explain.h"

namespace skep {

class StepNames {
 public:
  StepNames(const LoweredQuery& lowered, const plan::Plan& plan);

  // Its inputs must have been described. Nullopt if it only passes columns on.
  std::optional<plan::ExplainedStep> Describe(duckdb::LogicalOperator& op);

 private:
  using Expressions = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

  void LearnColumns(const plan::Plan& root);
  // `expected` is the type of a constant. `scan` has the columns of a scan's own conditions.
  plan::ExprPtr Translate(const duckdb::Expression& expression, const Type* expected = nullptr,
                          const plan::Plan* scan = nullptr) const;
  std::string Text(const duckdb::Expression& expression) const;
  std::string List(const Expressions& expressions, std::string_view separator = ", ") const;
  std::string Keys(const duckdb::vector<duckdb::BoundOrderByNode>& keys) const;
  std::string Window(const duckdb::Expression& window) const;
  void Name(duckdb::idx_t table, const Expressions& expressions);

  plan::ExplainedStep DescribeLeaf(duckdb::LogicalOperator& op);
  plan::ExplainedStep DescribeScan(const ScanRun& run) const;
  std::string DescribeProjection(duckdb::LogicalOperator& op);
  std::string DescribeJoin(duckdb::LogicalOperator& op);
  std::string Title(duckdb::LogicalOperator& op);

  const LoweredQuery& lowered_;
  std::map<std::string, plan::Column> by_alias_;
  std::map<std::pair<duckdb::idx_t, duckdb::idx_t>, plan::ExprPtr> by_binding_;
  std::map<const void*, std::vector<plan::Column>> by_reused_rows_;
  std::set<duckdb::idx_t> tables_of_parts_;  // Those of the results of aggregates and windows.
};

}  // namespace skep
