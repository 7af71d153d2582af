#include "plan/distribution.h"

#include <algorithm>

#include "base/transformed.h"
#include "functions/registry.h"
#include "layout/skew_directories.h"
#include "model/capabilities.h"
#include "plan/buckets.h"

namespace skep::plan {
namespace {

// Null if there is just one.
ExprPtr ReducerCount(const Settings& settings) {
  const std::int64_t count = settings.Number("mapreduce.job.reduces");
  return count > 1 ? IntegerConstant(count, TypeKind::kBigInt) : nullptr;
}

// Takes away the sort that orders the plan, if only projections lie above it, and returns its keys.
std::vector<SortKey> TakeSort(PlanPtr& plan) {
  const PlanPtr top = plan;
  if (const auto* sort = top->As<Sort>()) {
    plan = top->inputs[0];
    return sort->keys;
  }
  if (top->As<Project>() == nullptr) {
    return {};
  }
  PlanPtr input = top->inputs[0];
  std::vector<SortKey> keys = TakeSort(input);
  plan = MakePlan(top->node, {input}, top->output);
  return keys;
}

// A subquery, which reads no more than it needs to compute those columns.
ExprPtr CountDistinct(Analyzer& analyzer, const PlanPtr& input,
                      const std::vector<Column>& columns) {
  std::vector<Column> keys;
  ColumnSet seen;
  std::ranges::copy_if(columns, std::back_inserter(keys),
                       [&](const Column& column) { return seen.insert(column.id).second; });
  const auto count = std::make_shared<const BoundAggregate>(
      FindFunction("count")->bind_aggregate({"count", {}, analyzer.context().functions}));
  const Column result = analyzer.NewColumn(count->result, "count(*)");
  const PlanPtr distinct = MakePlan(Aggregate{keys}, {input}, keys);
  const PlanPtr counted = MakePlan(Aggregate{.calls = {{result, count}}}, {distinct}, {result});
  return MakeSubquery({Subquery::Kind::kScalar, counted, result}, {});
}

// The index of the row's value among the skewed ones, or else their count. As in Hive, a value
// matches if it prints as it was declared.
ExprPtr SkewIndex(const Table& table, const std::vector<Column>& row,
                  const FunctionContext& functions) {
  const Skew& skew = table.storage.skew;
  std::vector<ExprPtr> branches;
  for (std::size_t index = 0; index < skew.values.size(); ++index) {
    std::vector<ExprPtr> terms;
    for (const std::string& name : skew.columns) {
      const ExprPtr value = MakeColumn(row[FindField(table.storage.columns, name).value()]);
      const ExprPtr wanted = StringConstant(skew.values[index][terms.size()]);
      terms.push_back(
          CallFunction("=", {Coerce(value, TypeKind::kString, functions), wanted}, functions));
    }
    branches.insert(branches.end(), {AllOf(std::move(terms)), IntegerConstant(index)});
  }
  branches.push_back(IntegerConstant(std::ssize(skew.values)));
  return CallFunction("when", std::move(branches), functions);
}

// Then sorts the rows by `order`, unless that is empty.
Query AddFileNumber(Analyzer& analyzer, Query rows, std::vector<SortKey> order, ExprPtr value) {
  const Column number = analyzer.NewColumn(TypeKind::kInt, "file");
  rows.plan = AddProject(rows.plan, {{number, std::move(value)}});
  if (!order.empty()) {
    rows.plan = Stack(Sort{std::move(order)}, rows.plan);
  }
  rows.columns.push_back(number);
  rows.numbers_files = true;
  return rows;
}

}  // namespace

Query GroupByReducer(Query query, const Context& context) {
  const ExprPtr reducers = ReducerCount(context.settings);
  if (!reducers || query.distribution.empty()) {
    return query;
  }
  std::vector<SortKey> keys = TakeSort(query.plan);
  keys.insert(keys.begin(), {BucketNumber(Transformed(query.distribution, MakeColumn), reducers,
                                          HashVersion::kOne, context.functions)});
  query.plan = Stack(Sort{std::move(keys)}, query.plan);
  return query;
}

Query NumberFiles(Analyzer& analyzer, Query rows, const Table& table,
                  const std::vector<Column>& keys, const std::vector<Column>& dynamic) {
  const FunctionContext& functions = analyzer.context().functions;
  if (HasSkewDirectories(table)) {
    ExprPtr index = SkewIndex(table, rows.columns, functions);
    return AddFileNumber(analyzer, std::move(rows), {}, std::move(index));
  }
  ExprPtr files = ReducerCount(analyzer.context().settings);
  // The names of these tables' files mean something else.
  if (!files || keys.empty() || table.storage.bucketing.count > 0 ||
      CapabilitiesOf(table).keeps_versions) {
    return rows;
  }
  std::vector<SortKey> order = TakeSort(rows.plan);
  if (!dynamic.empty()) {
    const ExprPtr share =
        CallFunction("div", {files, CountDistinct(analyzer, rows.plan, dynamic)}, functions);
    files = CallFunction("greatest", {share, IntegerConstant(1, TypeKind::kBigInt)}, functions);
  }
  // With one partition these are Hive's own files. Otherwise the hash that spreads better will do.
  const HashVersion version = dynamic.empty() ? HashVersion::kOne : HashVersion::kTwo;
  return AddFileNumber(analyzer, std::move(rows), std::move(order),
                       BucketNumber(Transformed(keys, MakeColumn), files, version, functions));
}

}  // namespace skep::plan
