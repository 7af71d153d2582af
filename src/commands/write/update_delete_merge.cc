// UPDATE, DELETE and MERGE.

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "commands/write/planned_write.h"
#include "model/capabilities.h"
#include "plan/analyzer.h"
#include "plan/row_changes.h"
#include "statement/statement.h"
#include "table/kinds/kinds.h"

namespace skep {
namespace {

using ColumnNames = std::set<std::string>;

ColumnNames NamesAssigned(const std::vector<ast::Assignment>& assignments) {
  ColumnNames names;
  std::ranges::transform(assignments, std::inserter(names, names.end()), &ast::Assignment::column);
  return names;
}

template <class Change>
std::vector<PlannedWrite> PlanChanges(Statement& statement, const Change& change,
                                      std::string_view action) {
  Table table = statement.LockTable(change.table, [&](const Table& found) {
    RequireTable(found, action);
    const TableFormat& format = TableFormatOf(found);
    format.CheckWritable(found);
    if (!CapabilitiesOf(found).changes_rows) {
      throw Error(ErrorCode::kNotTransactional,
                  fmt::format("cannot {} {}, which is {}", action, found.name.ToString(),
                              format.Describe()),
                  "That needs an Iceberg table, or a managed ORC table with "
                  "'transactional'='true'. Otherwise, rewrite "
                  "the rows with INSERT OVERWRITE.")
          .At(change.table.position);
    }
    // An Iceberg table's writers would only find out at their commits, and have to start again.
    return WriterLocks(found, "", /*overwrite=*/CapabilitiesOf(found).has_own_metadata);
  });
  TableFormatOf(table).CheckWritable(table);
  plan::Analyzer analyzer(statement.planning);
  plan::Query query = plan::AnalyzeChanges(analyzer, table, change);
  WriteSpec spec{.dynamic_types = FieldTypes(table.partition_columns),
                 .command = std::string(action.substr(0, action.find(' ')))};
  spec.table = std::move(table);
  std::vector<PlannedWrite> writes = {{std::move(spec), std::move(query), /*changes_rows=*/true}};
  OptimizeWrites(statement, writes);
  return writes;
}

}  // namespace

std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Update& update) {
  std::vector<PlannedWrite> writes = PlanChanges(statement, update, "update");
  writes[0].assigned = NamesAssigned(update.assignments);
  return writes;
}

std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Delete& erase) {
  return PlanChanges(statement, erase, "delete from");
}

std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Merge& merge) {
  std::vector<PlannedWrite> writes = PlanChanges(statement, merge, "merge into");
  std::optional<ColumnNames>& assigned = writes[0].assigned;
  for (const ast::MergeClause& clause : merge.clauses) {
    if (clause.kind == ast::MergeClause::Kind::kUpdate) {
      ColumnNames own = NamesAssigned(clause.assignments);
      std::erase_if(own,
                    [&](const std::string& name) { return assigned && !assigned->contains(name); });
      assigned = std::move(own);
    }
  }
  return writes;
}

}  // namespace skep
