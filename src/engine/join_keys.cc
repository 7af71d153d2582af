// What DuckDB's hash joins need in order to be right when a key holds an array or a map.
//
// DuckDB 1.5 hashes only the rows whose keys are not NULL. If the keys before a list are constant
// in a batch, as a partition column is, it repeats their hash for that many rows and not for the
// whole batch. The last rows then get any hash, and lose their matches.

#include <duckdb/common/type_visitor.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/operator/logical_comparison_join.hpp>

#include "engine/lowered_query.h"

namespace skep {
namespace {

using BoundExpression = duckdb::unique_ptr<duckdb::Expression>;

// The same values, stored once for each row.
BoundExpression Flattened(BoundExpression key) {
  const auto flatten = [](duckdb::DataChunk& input, duckdb::ExpressionState& /*state*/,
                          duckdb::Vector& result) {
    result.Reference(input.data[0]);
    result.Flatten(input.size());
  };
  const duckdb::LogicalType type = key->return_type;
  duckdb::ScalarFunction function(kFlattenFunction, {type}, type, flatten);
  // Otherwise DuckDB may compute it once for a constant, or for each entry of a dictionary.
  function.SetStability(duckdb::FunctionStability::VOLATILE);
  duckdb::vector<BoundExpression> arguments;
  arguments.push_back(std::move(key));
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(type, std::move(function),
                                                            std::move(arguments), nullptr);
}

bool HoldsList(const duckdb::JoinCondition& condition) {
  return duckdb::TypeVisitor::Contains(condition.left->return_type, duckdb::LogicalTypeId::LIST);
}

// This runs after DuckDB's optimizer, which makes joins of its own and orders their keys.
void FlattenKeysBesideLists(duckdb::OptimizerExtensionInput& input,
                            duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
  using enum duckdb::LogicalOperatorType;
  for (auto& child : plan->children) {
    FlattenKeysBesideLists(input, child);
  }
  if (plan->type != LOGICAL_COMPARISON_JOIN && plan->type != LOGICAL_DELIM_JOIN) {
    return;
  }
  auto& conditions = plan->Cast<duckdb::LogicalComparisonJoin>().conditions;
  if (std::ranges::any_of(conditions, HoldsList)) {
    for (duckdb::JoinCondition& condition : conditions) {
      condition.left = Flattened(std::move(condition.left));
      condition.right = Flattened(std::move(condition.right));
    }
  }
}

}  // namespace

void RegisterJoinKeySupport(duckdb::ExtensionLoader& loader) {
  duckdb::OptimizerExtension extension;
  extension.optimize_function = FlattenKeysBesideLists;
  duckdb::OptimizerExtension::Register(duckdb::DBConfig::GetConfig(loader.GetDatabaseInstance()),
                                       std::move(extension));
}

}  // namespace skep
