#include "plan/rewrites.h"

namespace skep::plan {
namespace {

// Drops the node's own unwanted work, and returns the columns that the rest of it passes on.
ColumnSet Trim(Node& node, const std::vector<Column>& output, ColumnSet wanted) {
  const auto unwanted = [&](const auto& item) { return !wanted.contains(item.column.id); };
  if (auto* project = std::get_if<Project>(&node)) {
    std::erase_if(project->computed, unwanted);
  } else if (auto* window = std::get_if<Window>(&node)) {
    std::erase_if(window->calls, [&](const WindowCall& call) { return unwanted(call.call); });
  } else if (auto* aggregate = std::get_if<Aggregate>(&node)) {
    std::erase_if(aggregate->calls, unwanted);
    return IdsOf(aggregate->keys);
  } else if (const auto* script = std::get_if<Script>(&node)) {
    return IdsOf(script->columns);
  } else if (auto* operation = std::get_if<SetOperation>(&node)) {
    ColumnSet used;
    for (std::vector<Column>& columns : operation->columns) {
      std::vector<Column> kept;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (wanted.contains(output[i].id)) {
          kept.push_back(columns[i]);
          used.insert(columns[i].id);
        }
      }
      columns = std::move(kept);
    }
    return used;
  }
  return wanted;
}

// Rows are compared whole in every set operation but UNION ALL, VALUES costs nothing to keep, a
// script prints what it will, and the input of reused rows has other readers.
bool NeedsAllColumns(const Plan& plan) {
  const auto* operation = plan.As<SetOperation>();
  return operation != nullptr ? operation->kind != SetOperation::Kind::kUnion || !operation->all
                              : plan.As<Values>() != nullptr || plan.As<Script>() != nullptr ||
                                    (plan.As<Reused>() != nullptr && !plan.inputs.empty());
}

}  // namespace

PlanPtr PruneColumns(const PlanPtr& plan, const ColumnSet& wanted) {
  std::vector<Column> output = plan->output;
  if (!NeedsAllColumns(*plan)) {
    std::erase_if(output, [&](const Column& column) { return !wanted.contains(column.id); });
  }
  Node node = plan->node;
  ColumnSet used = Trim(node, plan->output, IdsOf(output));
  RewriteSubqueries(node, [](const Subquery& subquery) {
    const bool exists = subquery.kind == Subquery::Kind::kExists;
    return PruneColumns(subquery.plan, exists ? ColumnSet() : ColumnSet{subquery.column.id});
  });
  ForEachExpression(node, [&](const ExprPtr& expression) { CollectColumns(*expression, used); });

  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan->inputs) {
    inputs.push_back(PruneColumns(input, used));
  }
  const auto* project = std::get_if<Project>(&node);
  const auto* window = std::get_if<Window>(&node);
  if ((project != nullptr && project->computed.empty()) ||
      (window != nullptr && window->calls.empty())) {
    return inputs[0];
  }
  return MakePlan(std::move(node), std::move(inputs), std::move(output));
}

}  // namespace skep::plan
