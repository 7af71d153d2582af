// DuckDB passes on 2,048 groups at a time, whose lists together may not fit in memory. So a step is
// added after each aggregate that gathers values, and passes on only a few megabytes' worth.

#include <duckdb/execution/physical_operator.hpp>
#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_aggregate_expression.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>
#include <duckdb/planner/operator/logical_extension_operator.hpp>

#include "engine/summary_functions.h"
#include "format/vectors.h"

namespace skep {
namespace {

class PhysicalGroupSlices final : public duckdb::PhysicalOperator {
 public:
  PhysicalGroupSlices(duckdb::PhysicalPlan& plan, duckdb::PhysicalOperator& input,
                      std::vector<std::size_t> tickets)
      : PhysicalOperator(plan, duckdb::PhysicalOperatorType::EXTENSION, input.types,
                         input.estimated_cardinality),
        tickets_(std::move(tickets)) {
    children.push_back(input);
  }

  std::string GetName() const override { return "GROUP_SLICES"; }
  bool ParallelOperator() const override { return true; }

  duckdb::unique_ptr<duckdb::OperatorState> GetOperatorState(
      duckdb::ExecutionContext& /*context*/) const override {
    return duckdb::make_uniq<State>();
  }

  duckdb::OperatorResultType Execute(duckdb::ExecutionContext& /*context*/,
                                     duckdb::DataChunk& input, duckdb::DataChunk& output,
                                     duckdb::GlobalOperatorState& /*global*/,
                                     duckdb::OperatorState& state) const override {
    constexpr std::size_t kSliceBytes = 2 << 20;
    const Type ticket_type = Type::Decimal(Type::kMaxPrecision, 0);
    std::vector<ColumnView> columns;
    columns.reserve(tickets_.size());
    for (const std::size_t index : tickets_) {
      columns.push_back(ViewVector(input.data[index], ticket_type, input.size()));
    }
    std::size_t& next = state.Cast<State>().next;
    const std::size_t first = next;
    for (std::size_t bytes = 0; next < input.size() && bytes < kSliceBytes; ++next) {
      for (const ColumnView& column : columns) {
        bytes += std::bit_cast<GroupTicket>(column.Get<Int128>(next)).weight;
      }
    }
    output.Reference(input);
    if (next - first < input.size()) {
      output.Slice(first, next - first);
    }
    if (next < input.size()) {
      return duckdb::OperatorResultType::HAVE_MORE_OUTPUT;
    }
    next = 0;
    return duckdb::OperatorResultType::NEED_MORE_INPUT;
  }

 private:
  struct State final : duckdb::OperatorState {
    std::size_t next = 0;
  };

  const std::vector<std::size_t> tickets_;
};

class LogicalGroupSlices final : public duckdb::LogicalExtensionOperator {
 public:
  LogicalGroupSlices(duckdb::unique_ptr<duckdb::LogicalOperator> input,
                     std::vector<std::size_t> tickets)
      : tickets_(std::move(tickets)) {
    AddChild(std::move(input));
  }

  duckdb::vector<duckdb::ColumnBinding> GetColumnBindings() override {
    return children[0]->GetColumnBindings();
  }

  duckdb::PhysicalOperator& CreatePlan(duckdb::ClientContext& /*client*/,
                                       duckdb::PhysicalPlanGenerator& planner) override {
    duckdb::PhysicalOperator& input = planner.CreatePlan(*children[0]);
    return planner.Make<PhysicalGroupSlices>(input, tickets_);
  }

 private:
  void ResolveTypes() override { types = children[0]->types; }

  const std::vector<std::size_t> tickets_;
};

void AddGroupSlices(duckdb::OptimizerExtensionInput& input,
                    duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
  for (auto& child : plan->children) {
    AddGroupSlices(input, child);
  }
  if (plan->type != duckdb::LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY) {
    return;
  }
  const std::size_t keys = plan->Cast<duckdb::LogicalAggregate>().groups.size();
  std::vector<std::size_t> tickets;
  for (std::size_t i = 0; i < plan->expressions.size(); ++i) {
    const auto& call = plan->expressions[i]->Cast<duckdb::BoundAggregateExpression>();
    if (call.function.name == kGatherFunction) {
      tickets.push_back(keys + i);
    }
  }
  if (keys > 0 && !tickets.empty()) {
    plan = duckdb::make_uniq<LogicalGroupSlices>(std::move(plan), std::move(tickets));
  }
}

}  // namespace

void RegisterGroupSlices(duckdb::ExtensionLoader& loader) {
  duckdb::OptimizerExtension extension;
  extension.optimize_function = AddGroupSlices;
  duckdb::OptimizerExtension::Register(duckdb::DBConfig::GetConfig(loader.GetDatabaseInstance()),
                                       std::move(extension));
}

}  // namespace skep
