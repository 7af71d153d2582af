// Planning the statements that write a query's rows. write_transaction.h runs the plans.

#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hiveql/ast_statement.h"
#include "statement/statement.h"
#include "table/write/write_spec.h"

namespace skep {

struct PlannedWrite {
  WriteSpec spec;
  plan::Query query;          // Its columns are as a RoutingWriter takes them,
  bool changes_rows = false;  // or with this, as a RowChangeSink does.
  // If it updates rows: the columns that it assigns in all of them. It copies the others.
  std::optional<std::set<std::string>> assigned;
  // The branches of a multi-table insert have the same one, for their SharedRows nodes.
  std::shared_ptr<const plan::Query> source;
  std::vector<TableName> touched;  // For a directory: the tables whose files lie there.
};

// Each locks its targets and returns optimized queries. One that has nothing to do is left out.
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Insert& insert);
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Update& update);
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Delete& erase);
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Merge& merge);
// For AS SELECT. The table has no id yet.
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::CreateTable& create);

// Completes the spec from an analyzed query.
PlannedWrite MakePlannedWrite(WriteSpec spec, plan::Query query);
// For all of a statement's writes at once, so that they read one snapshot. `shared` is what
// their SharedRows nodes stand for.
void OptimizeWrites(Statement& statement, std::vector<PlannedWrite>& writes,
                    const plan::PlanPtr& shared = nullptr);
// Computes the writes' source, if they have one. Their queries can run while the result lives.
[[nodiscard]] std::shared_ptr<HeldRows> HoldSource(Statement& statement,
                                                   const std::vector<PlannedWrite>& writes);

}  // namespace skep
