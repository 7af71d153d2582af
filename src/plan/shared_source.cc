#include "plan/shared_source.h"

#include <algorithm>

#include "plan/implied_conditions.h"
#include "plan/rewrites.h"

namespace skep::plan {
namespace {

// The branch's FROM clause, then what is left as each LATERAL VIEW is taken off it.
std::vector<const ast::TableRef*> Layers(const ast::InsertBranch& branch) {
  std::vector<const ast::TableRef*> layers;
  const auto* select = std::get_if<ast::Select>(&branch.query->body);
  for (const ast::TableRef* from = select != nullptr ? select->from.get() : nullptr;
       from != nullptr;) {
    layers.push_back(from);
    const auto* view = std::get_if<ast::LateralView>(&from->node);
    from = view != nullptr ? view->input.get() : nullptr;
  }
  return layers;
}

struct Demand {
  ColumnSet columns;
  std::vector<ExprPtr> conditions;  // One for each reader. Null if it needs every row.
};

void AddDemand(const Query& branch, Demand& demand) {
  const PlanPtr pruned = PruneColumns(branch.plan, IdsOf(branch.columns));
  ForEachLeaf(*pruned, {}, [&](const Plan& leaf, const Conditions& needed) {
    if (leaf.As<SharedRows>() != nullptr) {
      const ColumnSet columns = IdsOf(leaf.output);
      demand.columns.insert(columns.begin(), columns.end());
      demand.conditions.push_back(AllOf(Weaken(needed, columns)));
    }
  });
}

}  // namespace

const ast::TableRef* FindSharedSource(const ast::Insert& insert) {
  if (insert.branches.size() < 2) {
    return nullptr;
  }
  for (const ast::TableRef* layer : Layers(insert.branches[0])) {
    const auto reads_layer = [&](const ast::InsertBranch& branch) {
      return std::ranges::count(Layers(branch), layer) > 0;
    };
    if (std::ranges::all_of(insert.branches, reads_layer)) {
      return layer;
    }
  }
  return nullptr;
}

Query PlanSharedSource(const PlanPtr& source, std::span<Query* const> branches) {
  Demand demand;
  for (const Query* branch : branches) {
    AddDemand(*branch, demand);
  }
  Query query{source};
  if (std::ranges::count(demand.conditions, nullptr) == 0) {
    query.plan = AddFilter(source, AnyOf(std::move(demand.conditions)));
  }
  for (const Column& column : source->output) {
    if (demand.columns.erase(column.id) > 0) {
      query.columns.push_back(column);
    }
  }
  return query;
}

}  // namespace skep::plan
