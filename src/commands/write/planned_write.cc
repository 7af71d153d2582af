#include "commands/write/planned_write.h"

namespace skep {

PlannedWrite MakePlannedWrite(WriteSpec spec, plan::Query query) {
  spec.numbered = query.numbers_files;
  const std::size_t columns = query.columns.size() - (spec.numbered ? 1 : 0);
  for (std::size_t i = spec.table.storage.columns.size(); i < columns; ++i) {
    spec.dynamic_types.push_back(query.columns[i].type);
  }
  spec.distributed = query.distributed;
  return {std::move(spec), std::move(query)};
}

void OptimizeWrites(Statement& statement, std::vector<PlannedWrite>& writes,
                    const plan::PlanPtr& shared) {
  std::vector<plan::Query*> queries;
  queries.reserve(writes.size());
  for (PlannedWrite& write : writes) {
    queries.push_back(&write.query);
  }
  const auto source = shared && !writes.empty() ? std::make_shared<plan::Query>(shared) : nullptr;
  statement.Optimize(queries, source.get());
  for (PlannedWrite& write : writes) {
    write.source = source;
  }
}

std::shared_ptr<HeldRows> HoldSource(Statement& statement,
                                     const std::vector<PlannedWrite>& writes) {
  if (writes.empty() || !writes[0].source) {
    return nullptr;
  }
  return statement.Hold(*writes[0].source);
}

}  // namespace skep
