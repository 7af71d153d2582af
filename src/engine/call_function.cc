// The registry's kernels, as one DuckDB scalar function.

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/function/scalar_function.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "engine/lowered_query.h"
#include "format/vectors.h"

namespace skep {
namespace {

using CallData = JobData<const BoundFunction, duckdb::FunctionData>;

struct CallState final : duckdb::FunctionLocalState {
  explicit CallState(const CallData& call) : data(call), kernel(call.job.kernel) {}

  const CallData& data;
  Kernel kernel;
  std::vector<ColumnView> arguments;
};

// The number stays among the arguments: DuckDB copies and compares plans by serializing them, and
// binds again from what is left.
duckdb::unique_ptr<duckdb::FunctionData> BindCall(
    duckdb::ClientContext& client, duckdb::ScalarFunction& bound,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  LoweredQuery& lowered = LoweredQuery::Of(client);
  const duckdb::Value number = duckdb::ExpressionExecutor::EvaluateScalar(client, *arguments[0]);
  const BoundFunction& function = lowered.functions.at(number.GetValue<std::uint64_t>());
  bound.SetReturnType(DuckDbType(function.result));
  if (!function.deterministic) {
    bound.SetStability(duckdb::FunctionStability::VOLATILE);
  }
  return duckdb::make_uniq<CallData>(lowered, function);
}

duckdb::unique_ptr<duckdb::FunctionLocalState> StartCallThread(
    duckdb::ExpressionState& /*state*/, const duckdb::BoundFunctionExpression& /*call*/,
    duckdb::FunctionData* data) {
  return duckdb::make_uniq<CallState>(data->Cast<CallData>());
}

void Execute(duckdb::DataChunk& input, duckdb::ExpressionState& expression_state,
             duckdb::Vector& result) {
  auto& state = duckdb::ExecuteFunctionState::GetFunctionState(expression_state)->Cast<CallState>();
  const BoundFunction& function = state.data.job;
  if (function.form == Form::kIdentity) {
    return result.Reference(input.data[1]);
  }
  const bool constant = function.deterministic && input.AllConstant();
  const std::size_t rows = constant ? 1 : input.size();
  state.arguments.clear();
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    state.arguments.push_back(ViewVector(input.data[i + 1], function.parameters[i], rows));
  }
  VectorWriter out(result, function.result);
  duckdb::FlatVector::Validity(result).Reset();
  state.data.lowered.Guard([&] { state.kernel(state.arguments, rows, out); });
  if (constant) {
    result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
  }
}

}  // namespace

void RegisterCallFunction(duckdb::ExtensionLoader& loader) {
  duckdb::ScalarFunction function(kCallFunction, {duckdb::LogicalTypeId::BIGINT},
                                  duckdb::LogicalTypeId::ANY, Execute, BindCall);
  function.varargs = duckdb::LogicalTypeId::ANY;
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetInitStateCallback(StartCallThread);
  loader.RegisterFunction(std::move(function));
}

}  // namespace skep
