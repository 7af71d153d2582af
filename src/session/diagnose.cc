#include "session/diagnose.h"

#include "base/strings.h"
#include "hiveql/parser.h"
#include "plan/analyzer.h"
#include "plan/rewrites.h"
#include "table/doctor.h"
#include "table/publication.h"

namespace skep {
namespace {

std::vector<std::vector<Value>> Ask(Statement& statement, const std::string& text) {
  plan::Analyzer analyzer(statement.planning);
  const plan::Query query =
      plan::Optimize(analyzer.AnalyzeQuery(*ParseQuery(text)), statement.planning);
  const auto cursor =
      statement.session.engine.Open(query, statement.tables, statement.control->counts);
  std::vector<std::vector<Value>> rows;
  while (const Batch* batch = cursor->Next()) {
    for (std::size_t row = 0; row < batch->rows; ++row) {
      std::vector<Value>& values = rows.emplace_back();
      for (const ColumnView& column : batch->columns) {
        values.push_back(column.GetValue(row));
      }
    }
  }
  return rows;
}

std::vector<TableName> TablesToExamine(SessionState& session, const std::string& given) {
  if (!given.empty()) {
    const std::string name = ToLower(given);
    const std::size_t dot = name.find('.');
    return {dot == std::string::npos ? TableName{session.database, name}
                                     : TableName{name.substr(0, dot), name.substr(dot + 1)}};
  }
  std::vector<TableName> names;
  for (const TableSummary& summary : session.metastore->catalog().ListTables(session.database)) {
    if (summary.kind != TableKind::kView) {
      names.push_back({session.database, summary.name});
    }
  }
  return names;
}

}  // namespace

std::vector<TableReport> Diagnose(SessionState& session,
                                  const std::shared_ptr<StatementControl>& control,
                                  const DoctorOptions& options) {
  std::vector<TableReport> reports;
  for (const TableName& name : TablesToExamine(session, options.table)) {
    // A statement for each, so that only one table is locked at a time.
    Statement statement(session, control);
    FinishDeadTransactions(statement.tables);
    Table table = statement.planning.open_table(name);
    RequireTable(table, "examine");
    reports.push_back(Examine(statement.tables, TakeCensus(statement.tables, std::move(table)),
                              options,
                              [&](const std::string& query) { return Ask(statement, query); }));
  }
  return reports;
}

}  // namespace skep
