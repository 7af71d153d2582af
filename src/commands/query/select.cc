// SELECT.

#include "commands/query/commands.h"
#include "plan/analyzer.h"
#include "plan/char_results.h"
#include "plan/distribution.h"

namespace skep {

plan::Query Run(Statement& statement, const ast::QueryStatement& query) {
  plan::Analyzer analyzer(statement.planning);
  plan::Query planned =
      plan::GroupByReducer(analyzer.AnalyzeQuery(*query.query), statement.planning);
  planned = plan::ShowCharsUnpadded(std::move(planned), analyzer);
  statement.Optimize({&planned});
  return planned;
}

}  // namespace skep
