#include "engine/grouping_sets.h"

#include <algorithm>
#include <map>

#include "base/transformed.h"
#include "engine/fresh_ids.h"

namespace skep::plan {
namespace {

using KeySubset = std::set<std::size_t>;

bool IsCount(const AggregatePart& part) {
  return part.duckdb_name == "count" || part.duckdb_name == "count_star";
}

bool CanCombine(const AggregateCall& call) {
  return !call.distinct && std::ranges::all_of(call.function->parts, [](const AggregatePart& part) {
    return IsCount(part) || part.duckdb_name == "sum" || part.duckdb_name == "min" ||
           part.duckdb_name == "max";
  });
}

class Cascade {
 public:
  explicit Cascade(const Plan& plan) : plan_(plan), aggregate_(*plan.As<Aggregate>()) {}

  PlanPtr Run() {
    std::vector<KeySubset> sets;
    KeySubset every_key;
    for (const std::vector<std::size_t>& set : aggregate_.sets) {
      sets.emplace_back(set.begin(), set.end());
      every_key.insert(set.begin(), set.end());
    }
    std::ranges::stable_sort(sets, std::greater(), &KeySubset::size);
    // Sets that share no finer one, such as (a) and (b), could have far more groups together.
    if (sets[0] != every_key) {
      return nullptr;
    }
    levels_[every_key] = ComputedAhead(Finest(every_key));
    SetOperation all{SetOperation::Kind::kUnion, /*all=*/true};
    std::vector<PlanPtr> branches;
    for (const KeySubset& set : sets) {
      if (!levels_.contains(set)) {
        const PlanPtr level = Coarser(set);
        levels_[set] = set.empty() ? level : ComputedAhead(level);
      }
      branches.push_back(Finish(set, all.columns.emplace_back()));
    }
    return MakePlan(std::move(all), std::move(branches), plan_.output);
  }

 private:
  // Its output is the keys, and then each part of each call.
  PlanPtr Group(const KeySubset& set, std::vector<AggregateCall> calls, PlanPtr input) const {
    Aggregate node{Transformed(set, [&](std::size_t key) { return aggregate_.keys[key]; }),
                   std::move(calls)};
    std::vector<Column> output = node.keys;
    std::ranges::transform(node.calls, std::back_inserter(output), &AggregateCall::column);
    return MakePlan(std::move(node), {std::move(input)}, std::move(output));
  }

  static AggregateCall CallOf(AggregatePart part, const AggregateCall& whole,
                              std::vector<ExprPtr> arguments) {
    const Type result = part.result;
    BoundAggregate function{
        whole.function->name, whole.function->parameters, result, {std::move(part)}};
    return {FreshColumn(result, whole.column.name),
            std::make_shared<BoundAggregate>(std::move(function)), std::move(arguments)};
  }

  PlanPtr Finest(const KeySubset& set) const {
    std::vector<AggregateCall> calls;
    for (const AggregateCall& call : aggregate_.calls) {
      for (const AggregatePart& part : call.function->parts) {
        calls.push_back(CallOf(part, call, call.arguments));
      }
    }
    return Group(set, std::move(calls), plan_.inputs[0]);
  }

  PlanPtr Coarser(const KeySubset& set) const {
    const std::pair<const KeySubset, PlanPtr>* finer = nullptr;
    for (const auto& level : levels_) {
      if (std::ranges::includes(level.first, set) &&
          (finer == nullptr || level.first.size() < finer->first.size())) {
        finer = &level;
      }
    }
    auto partial = finer->second->output.begin() + std::ssize(finer->first);
    std::vector<AggregateCall> calls;
    for (const AggregateCall& call : aggregate_.calls) {
      for (const AggregatePart& part : call.function->parts) {
        const AggregatePart combined{IsCount(part) ? "sum" : part.duckdb_name, {0}, part.result};
        calls.push_back(CallOf(combined, call, {MakeColumn(*partial++)}));
      }
    }
    return Group(set, std::move(calls), finer->second);
  }

  // One set's rows of the result. `columns` gets those that stand for the plan's.
  PlanPtr Finish(const KeySubset& set, std::vector<Column>& columns) const {
    const PlanPtr& level = levels_.at(set);
    std::map<ColumnId, ExprPtr> values;
    for (const std::size_t key : set) {
      values[aggregate_.keys[key].id] = MakeColumn(aggregate_.keys[key]);
    }
    auto partial = level->output.begin() + std::ssize(set);
    for (const AggregateCall& call : aggregate_.calls) {
      std::vector<ExprPtr> parts;
      for (const AggregatePart& part : call.function->parts) {
        const ExprPtr value = MakeColumn(*partial++);
        // The sum of no counts is NULL.
        parts.push_back(
            IsCount(part)
                ? CallFunction("coalesce", {value, IntegerConstant(0, TypeKind::kBigInt)}, {})
                : value);
      }
      const std::optional<BoundFunction>& finish = call.function->finish;
      values[call.column.id] = finish ? MakeCall(*finish, std::move(parts)) : parts[0];
    }
    for (const GroupingMask& mask : aggregate_.masks) {
      std::int64_t bits = 0;
      for (const std::size_t key : mask.keys) {
        bits = bits << 1 | (set.contains(key) ? 0 : 1);
      }
      values[mask.column.id] = MakeConstant(Value::Integer(bits), mask.column.type);
    }
    std::vector<Computed> computed;
    for (const Column& column : plan_.output) {
      const auto value = values.find(column.id);
      columns.push_back(FreshColumn(column.type, column.name));
      computed.push_back(
          {columns.back(), value != values.end() ? value->second : MakeConstant({}, column.type)});
    }
    return AddProject(level, std::move(computed));
  }

  const Plan& plan_;
  const Aggregate& aggregate_;
  std::map<KeySubset, PlanPtr> levels_;
};

}  // namespace

PlanPtr CascadeGroupingSets(const Plan& plan) {
  constexpr std::size_t kMostSets = 64;  // Each is a query.
  const auto* aggregate = plan.As<Aggregate>();
  const auto is_nested = [](const Column& key) { return key.type.IsNested(); };
  if (aggregate == nullptr || aggregate->sets.size() < 2 || aggregate->sets.size() > kMostSets ||
      std::ranges::all_of(aggregate->sets, &std::vector<std::size_t>::empty) ||
      !std::ranges::all_of(aggregate->calls, CanCombine) ||
      std::ranges::any_of(aggregate->keys, is_nested)) {
    return nullptr;
  }
  return Cascade(plan).Run();
}

}  // namespace skep::plan
