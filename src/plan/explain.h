// Plans as text for people.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace skep::plan {

std::string Describe(const Expr& expression);

using Notes = std::vector<std::pair<std::string, std::string>>;  // Each has a name and a text.

// What EXPLAIN ANALYZE found.
struct Measures {
  std::int64_t estimated_rows = 0;
  std::int64_t rows = 0;
  double seconds = 0;  // Of all threads together, without the step's inputs.
  // For a step that holds rows, how much the query's use of each grew while it took them in.
  std::int64_t memory = 0;
  std::int64_t spilled = 0;
};

struct ExplainedStep {
  std::string title;
  Notes notes;
  std::vector<ExplainedStep> inputs;
  std::optional<Measures> measures;
  // For a scan or a join of buckets that has run: its plan, from which the rest is still to come.
  PlanPtr origin;
};

// Further notes on a scan, such as its size: these need the file system.
using ScanNotes = std::function<Notes(const Scan&)>;

ExplainedStep Explain(const Plan& plan, const ScanNotes& notes);

}  // namespace skep::plan
