#include "engine/step_meter.h"

#include <algorithm>
#include <mutex>

#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/main/client_config.hpp>
#include <duckdb/main/query_profiler.hpp>
#include <duckdb/planner/operator/logical_column_data_get.hpp>
#include <duckdb/planner/operator/logical_extension_operator.hpp>
#include <duckdb/storage/buffer_manager.hpp>

#include "engine/step_names.h"

namespace skep {

struct StepMeter::Gauge {
  // DuckDB accounts for memory only as a whole. So a step that holds rows is charged with what the
  // whole grows by, from when it takes in its first row until it gives one out.
  void Sample(duckdb::ClientContext& client, bool is_taking_in) {
    const auto& buffers = duckdb::BufferManager::GetBufferManager(client);
    const std::scoped_lock lock(mutex);
    if (!has_given) {
      const std::pair<std::int64_t, std::int64_t> now(buffers.GetUsedMemory(),
                                                      buffers.GetUsedSwap());
      at_first_row = at_first_row.value_or(now);
      measures.memory = std::max(measures.memory, now.first - at_first_row->first);
      measures.spilled = std::max(measures.spilled, now.second - at_first_row->second);
      has_given = !is_taking_in;
    }
  }

  std::string name;  // Of its counter, in DuckDB's profile.
  plan::ExplainedStep step;
  plan::Measures measures;
  std::vector<Gauge*> inputs;
  Gauge* holder = nullptr;  // The next step, if it holds these rows.
  bool holds_rows = false;
  std::atomic<std::int64_t> rows = 0;

  std::mutex mutex;
  std::optional<std::pair<std::int64_t, std::int64_t>> at_first_row;
  bool has_given = false;
};

namespace {

using Gauge = StepMeter::Gauge;

class PhysicalCounter final : public duckdb::PhysicalOperator {
 public:
  PhysicalCounter(duckdb::PhysicalPlan& plan, duckdb::PhysicalOperator& input, Gauge& gauge)
      : PhysicalOperator(plan, duckdb::PhysicalOperatorType::EXTENSION, input.types,
                         input.estimated_cardinality),
        gauge_(gauge) {
    children.push_back(input);
  }

  std::string GetName() const override { return gauge_.name; }
  bool ParallelOperator() const override { return true; }

  duckdb::OperatorResultType Execute(duckdb::ExecutionContext& context, duckdb::DataChunk& input,
                                     duckdb::DataChunk& output,
                                     duckdb::GlobalOperatorState& /*shared*/,
                                     duckdb::OperatorState& /*state*/) const override {
    gauge_.rows += static_cast<std::int64_t>(input.size());
    if (gauge_.holds_rows) {
      gauge_.Sample(context.client, /*is_taking_in=*/false);
    }
    if (gauge_.holder != nullptr) {
      gauge_.holder->Sample(context.client, /*is_taking_in=*/true);
    }
    output.Reference(input);
    return duckdb::OperatorResultType::NEED_MORE_INPUT;
  }

 private:
  Gauge& gauge_;
};

class LogicalCounter final : public duckdb::LogicalExtensionOperator {
 public:
  LogicalCounter(LogicalPlan input, Gauge& gauge) : gauge_(gauge) {
    SetEstimatedCardinality(input->estimated_cardinality);
    AddChild(std::move(input));
  }

  duckdb::vector<duckdb::ColumnBinding> GetColumnBindings() override {
    return children[0]->GetColumnBindings();
  }

  duckdb::PhysicalOperator& CreatePlan(duckdb::ClientContext& /*client*/,
                                       duckdb::PhysicalPlanGenerator& planner) override {
    return planner.Make<PhysicalCounter>(planner.CreatePlan(*children[0]), gauge_);
  }

 private:
  void ResolveTypes() override { types = children[0]->types; }

  Gauge& gauge_;
};

bool IsJoin(const duckdb::LogicalOperator& op) {
  using enum duckdb::LogicalOperatorType;
  return op.type == LOGICAL_COMPARISON_JOIN || op.type == LOGICAL_DELIM_JOIN ||
         op.type == LOGICAL_ANY_JOIN || op.type == LOGICAL_CROSS_PRODUCT ||
         op.type == LOGICAL_INTERSECT || op.type == LOGICAL_EXCEPT;
}

bool HoldsRows(const duckdb::LogicalOperator& op) {
  using enum duckdb::LogicalOperatorType;
  return IsJoin(op) || op.type == LOGICAL_AGGREGATE_AND_GROUP_BY || op.type == LOGICAL_DISTINCT ||
         op.type == LOGICAL_WINDOW || op.type == LOGICAL_ORDER_BY || op.type == LOGICAL_TOP_N;
}

// DuckDB's operators belong to the step whose counter is the nearest above them.
void AddTimes(duckdb::ProfilingNode& node, const std::string& step,
              std::map<std::string, double>& seconds) {
  const auto& metrics = node.GetProfilingInfo().metrics;
  const auto name = metrics.find(duckdb::MetricType::OPERATOR_NAME);
  const std::string own = name != metrics.end() ? name->second.ToString() : "";
  const bool is_counter = seconds.contains(own);
  if (const auto time = metrics.find(duckdb::MetricType::OPERATOR_TIMING);
      time != metrics.end() && !is_counter && seconds.contains(step)) {
    seconds[step] += time->second.GetValue<double>();
  }
  for (const auto& child : node.children) {
    AddTimes(*child, is_counter ? own : step, seconds);
  }
}

plan::ExplainedStep Assemble(const Gauge& gauge, const std::map<std::string, double>& seconds) {
  plan::ExplainedStep step = gauge.step;
  step.measures = gauge.measures;
  step.measures->rows = gauge.rows;
  step.measures->seconds += seconds.at(gauge.name);
  for (const Gauge* input : gauge.inputs) {
    step.inputs.push_back(Assemble(*input, seconds));
  }
  return step;
}

}  // namespace

StepMeter::StepMeter(duckdb::ClientContext& client, plan::PlanPtr plan)
    : client_(client), plan_(std::move(plan)) {
  duckdb::ClientConfig& config = duckdb::ClientConfig::GetConfig(client);
  config.enable_profiler = true;
  config.emit_profiler_output = false;
  config.profiler_settings = {duckdb::MetricType::OPERATOR_TIMING,
                              duckdb::MetricType::OPERATOR_NAME, duckdb::MetricType::OPERATOR_TYPE};
}

StepMeter::~StepMeter() {
  duckdb::ClientConfig::GetConfig(client_).enable_profiler = false;
}

void StepMeter::Attach(LogicalPlan& plan) {
  StepNames names(LoweredQuery::Of(client_), *plan_);
  Attach(plan, names);
}

Gauge* StepMeter::Attach(LogicalPlan& op, StepNames& names) {
  const auto estimate = static_cast<std::int64_t>(op->EstimateCardinality(client_));
  std::vector<Gauge*> inputs;
  for (LogicalPlan& child : op->children) {
    inputs.push_back(Attach(child, names));
  }
  std::optional<plan::ExplainedStep> step = names.Describe(*op);
  if (!step) {
    return inputs[0];
  }
  Gauge& gauge = *gauges_.emplace_back(std::make_unique<Gauge>());
  gauge.name = "step " + std::to_string(gauges_.size());
  gauge.step = *std::move(step);
  gauge.measures = gauge.step.measures.value_or(plan::Measures());
  gauge.measures.estimated_rows = estimate;
  gauge.inputs = inputs;
  gauge.holds_rows = HoldsRows(*op);
  if (gauge.holds_rows) {
    inputs.back()->holder = &gauge;
  }
  if (IsJoin(*op)) {
    gauge.step.notes.emplace_back("build side", "the second input");
  }
  if (op->type == duckdb::LogicalOperatorType::LOGICAL_CHUNK_GET) {
    auto& by_rows = LoweredQuery::Of(client_).counts.executed->by_rows;
    if (const auto reader = by_rows.find(op->Cast<duckdb::LogicalColumnDataGet>().collection.get());
        reader != by_rows.end()) {
      gauge.step = std::exchange(reader->second, {reader->second.title});
    }
  }
  op = duckdb::make_uniq<LogicalCounter>(std::move(op), gauge);
  return &gauge;
}

plan::ExplainedStep StepMeter::Read() const {
  std::map<std::string, double> seconds;
  for (const auto& gauge : gauges_) {
    seconds[gauge->name] = 0;
  }
  duckdb::QueryProfiler::Get(client_).GetRootUnderLock(
      [&](duckdb::optional_ptr<duckdb::ProfilingNode> root) {
        if (root) {
          AddTimes(*root, "", seconds);
        }
      });
  return Assemble(*gauges_.back(), seconds);
}

}  // namespace skep
