// Measures each step of one DuckDB query, for EXPLAIN ANALYZE.
#pragma once

#include <memory>

#include <duckdb/main/client_context.hpp>

#include "plan/explain.h"

namespace skep {

class StepNames;

// It turns DuckDB's profiler on while it lives.
class StepMeter {
 public:
  StepMeter(duckdb::ClientContext& client, plan::PlanPtr plan);
  ~StepMeter();

  // Puts a counter after each step of the optimized plan.
  void Attach(duckdb::unique_ptr<duckdb::LogicalOperator>& plan);
  // Once the query has ended.
  plan::ExplainedStep Read() const;

  struct Gauge;

 private:
  Gauge* Attach(duckdb::unique_ptr<duckdb::LogicalOperator>& op, StepNames& names);

  duckdb::ClientContext& client_;
  const plan::PlanPtr plan_;
  std::vector<std::unique_ptr<Gauge>> gauges_;  // Inputs come first.
};

}  // namespace skep
