// The conditions that a scan applies to its rows. Columns are numbered as in the scan's output.
#pragma once

#include <memory>
#include <vector>

#include <duckdb/planner/expression.hpp>
#include <duckdb/planner/filter/dynamic_filter.hpp>
#include <duckdb/planner/table_filter.hpp>

#include "engine/key_set.h"
#include "plan/plan.h"

namespace skep {

struct ScanConditions {
  using Expression = std::shared_ptr<const duckdb::Expression>;  // Of references to columns.

  struct Keys {
    std::size_t column;
    std::shared_ptr<const KeySet> set;
    bool is_required = false;  // In place of a join, whose whole work it does.
  };

  // The last value that a sort with a LIMIT would keep so far. It tightens as the query runs.
  struct TopBound {
    std::size_t column;
    duckdb::shared_ptr<duckdb::DynamicFilterData> bound;
    bool ascending;
    bool nulls_first;
  };

  // For a filter that DuckDB pushed into the scan.
  void Add(const plan::Plan& scan, std::size_t column, const duckdb::TableFilter& filter);
  void Add(const plan::Plan& scan, Keys more);

  std::vector<Expression> required;
  // These only save work: a row that fails one would be dropped later in any case.
  std::vector<Expression> ranges;
  std::vector<Keys> keys;
  std::vector<TopBound> top_bounds;
  Predicate predicate;  // Implied by the above. Its columns index ScanColumns(table).
};

}  // namespace skep
