#include "plan/buckets.h"

#include <limits>

#include <fmt/format.h>

#include "base/transformed.h"
#include "layout/buckets.h"
#include "plan/binder.h"
#include "plan/bounds.h"

namespace skep::plan {
namespace {

std::vector<ExprPtr> SampleKeys(Analyzer& analyzer, const Relation& relation,
                                const ast::Sample& sample) {
  const Table& table = *relation.plan->As<Scan>()->table;
  if (!sample.on.empty()) {
    const Scope scope{relation.bindings};
    return Binder(analyzer, scope, "TABLESAMPLE").BindAll(sample.on);
  }
  if (table.storage.bucketing.count == 0) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} has no buckets to sample", table.name.ToString()),
                "Add ON and a column to hash, or ON rand().");
  }
  return Transformed(table.storage.bucketing.columns, [&](const std::string& name) {
    return MakeColumn(relation.plan->output[FindField(table.storage.columns, name).value()]);
  });
}

// A condition on the rows defines the sample. Skipping files only saves work.
PlanPtr SampleBucket(Analyzer& analyzer, const Relation& relation, const ast::Sample& sample) {
  Scan scan = *relation.plan->As<Scan>();
  const std::vector<ExprPtr> keys = SampleKeys(analyzer, relation, sample);
  BucketFilter::Sample wanted{.bucket = static_cast<int>(sample.amount - 1),
                              .count = static_cast<int>(sample.out_of)};
  for (const ExprPtr& key : keys) {
    if (key->column() != nullptr) {
      wanted.columns.push_back(scan.IndexOf(key->column()->id));
    }
  }
  const FunctionContext& context = analyzer.context().functions;
  const ExprPtr number =
      BucketNumber(keys, IntegerConstant(wanted.count), HashVersionOf(*scan.table), context);
  const ExprPtr condition = CallFunction("=", {number, IntegerConstant(wanted.bucket)}, context);
  if (wanted.columns.size() == keys.size()) {
    scan.buckets.sample = std::move(wanted);
  }
  return AddFilter(MakePlan(std::move(scan), {}, relation.plan->output), condition);
}

}  // namespace

ExprPtr BucketNumber(std::vector<ExprPtr> keys, ExprPtr count, HashVersion version,
                     const FunctionContext& context) {
  const ExprPtr hash =
      CallFunction(version == HashVersion::kOne ? "hash" : "murmur_hash", std::move(keys), context);
  const ExprPtr positive =
      CallFunction("&", {hash, IntegerConstant(std::numeric_limits<std::int32_t>::max())}, context);
  return Coerce(CallFunction("%", {positive, std::move(count)}, context), TypeKind::kInt, context);
}

Relation ApplySample(Analyzer& analyzer, Relation table, const ast::Sample& sample) {
  if (sample.kind == ast::Sample::Kind::kBucket) {
    table.plan = SampleBucket(analyzer, table, sample);
    return table;
  }
  Scan scan = *table.plan->As<Scan>();
  if (sample.kind == ast::Sample::Kind::kRows) {
    scan.sample.rows = sample.amount;
  } else if (sample.kind == ast::Sample::Kind::kBytes) {
    scan.sample.bytes = sample.amount;
  } else {
    scan.sample.percent = sample.percent;
  }
  table.plan = MakePlan(std::move(scan), {}, table.plan->output);
  return table;
}

void RestrictBuckets(Scan& scan, const Conditions& needed) {
  const std::vector<Field>& columns = scan.table->storage.columns;
  const ColumnSet used = UsedColumns(needed);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!used.contains(scan.IdOf(i)) || columns[i].type.IsNested()) {
      continue;
    }
    for (const ExprPtr& condition : needed) {
      if (auto values = AllowedValues(*condition, scan.IdOf(i))) {
        scan.buckets.Restrict(i, std::move(*values));
      }
    }
  }
}

}  // namespace skep::plan
