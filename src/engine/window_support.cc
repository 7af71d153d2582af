// What DuckDB's windows need in order to be right: distinct partition keys, and bounds of RANGE
// frames that cannot overflow.

#include <duckdb/common/vector_operations/binary_executor.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_window_expression.hpp>

#include "engine/lowered_query.h"

namespace skep {
namespace {

// DuckDB 1.5 gives two windows the same partitions if they have as many keys, and each key of the
// first is among the second's. So (a, a) passes for (a, b). This runs after its optimizer, which
// makes such repeats when it replaces a column by one that a join equates with it.
void DropRepeatedPartitionKeys(duckdb::OptimizerExtensionInput& input,
                               duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
  for (auto& child : plan->children) {
    DropRepeatedPartitionKeys(input, child);
  }
  if (plan->type != duckdb::LogicalOperatorType::LOGICAL_WINDOW) {
    return;
  }
  for (const auto& expression : plan->expressions) {
    auto& window = expression->Cast<duckdb::BoundWindowExpression>();
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> distinct;
    for (auto& key : window.partitions) {
      if (std::ranges::none_of(distinct, [&](const auto& kept) { return kept->Equals(*key); })) {
        distinct.push_back(std::move(key));
      }
    }
    window.partitions = std::move(distinct);
    window.partitions_stats.clear();
  }
}

// The key plus or minus the offset, or else the furthest HUGEINT, which is beyond every key.
template <bool kAdds>
duckdb::hugeint_t MoveKey(duckdb::hugeint_t key, duckdb::uhugeint_t offset) {
  const Int128 from = (Int128{key.upper} << 64) | key.lower;
  const __uint128_t distance = (__uint128_t{offset.upper} << 64) | offset.lower;
  Int128 to = 0;
  if (kAdds ? __builtin_add_overflow(from, distance, &to)
            : __builtin_sub_overflow(from, distance, &to)) {
    using Limits = duckdb::NumericLimits<duckdb::hugeint_t>;
    return kAdds ? Limits::Maximum() : Limits::Minimum();
  }
  return {static_cast<std::int64_t>(to >> 64), static_cast<std::uint64_t>(to)};
}

// DuckDB finds a bound by calling the operator of that name on the key and the offset.
template <bool kAdds>
void AddBoundOperator(duckdb::ExtensionLoader& loader) {
  using duckdb::hugeint_t;
  using enum duckdb::LogicalTypeId;
  const auto move = [](duckdb::DataChunk& input, duckdb::ExpressionState& /*state*/,
                       duckdb::Vector& result) {
    duckdb::BinaryExecutor::Execute<hugeint_t, duckdb::uhugeint_t, hugeint_t>(
        input.data[0], input.data[1], result, input.size(), MoveKey<kAdds>);
  };
  duckdb::ScalarFunctionSet overload(kAdds ? "+" : "-");
  overload.AddFunction(duckdb::ScalarFunction({HUGEINT, UHUGEINT}, HUGEINT, move));
  loader.AddFunctionOverload(std::move(overload));
}

}  // namespace

void RegisterWindowSupport(duckdb::ExtensionLoader& loader) {
  AddBoundOperator<true>(loader);
  AddBoundOperator<false>(loader);
  duckdb::OptimizerExtension extension;
  extension.optimize_function = DropRepeatedPartitionKeys;
  duckdb::OptimizerExtension::Register(duckdb::DBConfig::GetConfig(loader.GetDatabaseInstance()),
                                       std::move(extension));
}

}  // namespace skep
