// Choosing the joins that run bucket by bucket.

#include <algorithm>

#include "layout/buckets.h"
#include "model/capabilities.h"
#include "plan/implied_conditions.h"
#include "plan/rewrites.h"
#include "settings/resources.h"

namespace skep::plan {
namespace {

// Below this, any way of joining is quick.
constexpr std::int64_t kLargeBytes = std::int64_t{64} << 20;
// A merge keeps every file of a group open.
constexpr std::int64_t kMostFilesPerGroup = 16;
// The keys of a much smaller side let an ordinary join skip most of the larger.
constexpr std::int64_t kMostRowRatio = 100;

// A scan whose partitions are all bucketed on the same columns, and were written by Skep.
struct Side {
  const Scan* scan;
  std::vector<std::size_t> bucket_columns;
  std::vector<int> counts;
  std::optional<SortColumn> order;
  Statistics size{.rows = 0};

  const std::vector<Field>& fields() const { return scan->table->storage.columns; }
};

std::optional<Side> DescribeSide(const Plan& plan, const Conditions& needed) {
  const Scan* scan = plan.As<Scan>();
  if (scan == nullptr || scan->partitions.empty() || scan->sample.IsSet() ||
      CapabilitiesOf(*scan->table).keeps_versions) {
    return std::nullopt;
  }
  const Table& table = *scan->table;
  // An ordinary join takes conditions on data columns down into the files.
  ColumnSet filtered;
  for (const ExprPtr& condition : Weaken(needed, IdsOf(plan.output))) {
    if (!condition->Is(Form::kIsNotNull)) {
      CollectColumns(*condition, filtered);
    }
  }
  if (!filtered.empty() && scan->IndexOf(*filtered.begin()) < table.storage.columns.size()) {
    return std::nullopt;
  }
  Side side{scan, ReliableBucketColumns(table, *scan->partitions[0])};
  if (!table.storage.bucketing.sorted_by.empty()) {
    side.order = table.storage.bucketing.sorted_by[0];
  }
  for (const auto& partition : scan->partitions) {
    if (side.bucket_columns.empty() || !partition->statistics || !partition->statistics->rows ||
        ReliableBucketColumns(table, *partition) != side.bucket_columns) {
      return std::nullopt;
    }
    const Bucketing& bucketing = partition->storage->bucketing;
    side.counts.push_back(bucketing.count);
    side.size += *partition->statistics;
    if (bucketing.sorted_by.empty() || bucketing.sorted_by[0] != side.order) {
      side.order.reset();
    }
  }
  return side;
}

// The data column of the side that the expression is, if it is one that can be a key.
std::optional<std::size_t> KeyColumn(const Side& side, const Expr& expression) {
  const Column* column = expression.column();
  if (column == nullptr || column->id < side.scan->first || column->type.IsFloating() ||
      column->type.IsNested() || side.scan->IndexOf(column->id) >= side.fields().size()) {
    return std::nullopt;
  }
  return side.scan->IndexOf(column->id);
}

using KeyPair = std::pair<std::size_t, std::size_t>;

std::optional<KeyPair> AsKeyPair(const Side& left, const Side& right, const Expr& term) {
  if (!term.Is(Form::kEqual)) {
    return std::nullopt;
  }
  for (const std::size_t first : {0, 1}) {
    const auto of_left = KeyColumn(left, *term.children[first]);
    const auto of_right = KeyColumn(right, *term.children[1 - first]);
    if (of_left && of_right && left.fields()[*of_left].type == right.fields()[*of_right].type) {
      return KeyPair(*of_left, *of_right);
    }
  }
  return std::nullopt;
}

std::optional<BucketPairing> Pair(const Side& left, const Side& right, std::vector<KeyPair> keys) {
  const std::size_t bucket_keys = left.bucket_columns.size();
  if (right.bucket_columns.size() != bucket_keys ||
      HashVersionOf(*left.scan->table) != HashVersionOf(*right.scan->table)) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < bucket_keys; ++i) {
    const auto found = std::find(keys.begin() + static_cast<int>(i), keys.end(),
                                 KeyPair(left.bucket_columns[i], right.bucket_columns[i]));
    if (found == keys.end()) {
      return std::nullopt;
    }
    std::swap(keys[i], *found);
  }
  BucketPairing pairing{
      .groups = std::min(std::ranges::min(left.counts), std::ranges::min(right.counts)),
      .bucket_keys = bucket_keys};
  const auto divides = [&](int count) { return count % pairing.groups == 0; };
  if (!std::ranges::all_of(left.counts, divides) || !std::ranges::all_of(right.counts, divides)) {
    return std::nullopt;
  }
  const bool sorted =
      left.order && right.order && left.order->ascending == right.order->ascending &&
      std::max(left.size.files, right.size.files) <= kMostFilesPerGroup * pairing.groups;
  for (const auto& [of_left, of_right] : keys) {
    if (sorted && left.fields()[of_left].name == left.order->name &&
        right.fields()[of_right].name == right.order->name) {
      pairing.order = {pairing.keys[0].size(), left.order->ascending};
    }
    pairing.keys[0].push_back(of_left);
    pairing.keys[1].push_back(of_right);
  }
  return pairing;
}

bool IsWorthwhile(const BucketPairing& pairing, const Side& left, const Side& right,
                  std::size_t right_columns, const Settings& settings) {
  if (left.size.bytes + right.size.bytes < kLargeBytes) {
    return true;
  }
  const auto threads = static_cast<std::int64_t>(ThreadCount(settings));
  const auto [fewer, more] = std::minmax(*left.size.rows, *right.size.rows);
  // Without an order, each thread holds a group of the right side, and cannot spill it.
  constexpr std::int64_t kBytesPerValue = 32;
  constexpr std::int64_t kCompression = 4;
  const std::int64_t unpacked =
      *right.size.rows * kBytesPerValue * static_cast<std::int64_t>(right_columns) +
      right.size.bytes * kCompression;
  const bool fits = unpacked / pairing.groups * threads < MemoryLimit(settings) / 4;
  return pairing.groups * 2 >= threads && fewer * kMostRowRatio >= more && (pairing.order || fits);
}

// Null if the join is better left as it is.
PlanPtr JoinByBucket(const Plan& plan, const std::vector<Conditions>& of_inputs,
                     const Settings& settings) {
  const Join& join = *plan.As<Join>();
  const std::optional<Side> left = DescribeSide(*plan.inputs[0], of_inputs[0]);
  const std::optional<Side> right = DescribeSide(*plan.inputs[1], of_inputs[1]);
  if (!left || !right) {
    return nullptr;
  }
  std::vector<KeyPair> keys;
  Conditions equalities;
  Conditions others;
  for (const ExprPtr& term : Conjuncts(join.condition)) {
    const std::optional<KeyPair> key = AsKeyPair(*left, *right, *term);
    (key ? equalities : others).push_back(term);
    if (key) {
      keys.push_back(*key);
    }
  }
  const std::optional<BucketPairing> pairing = Pair(*left, *right, std::move(keys));
  if (!pairing || (!others.empty() && join.kind != JoinKind::kInner) ||
      !IsWorthwhile(*pairing, *left, *right, plan.inputs[1]->output.size(), settings)) {
    return nullptr;
  }
  const Join paired{join.kind, AllOf(std::move(equalities)), pairing};
  if (others.empty()) {
    return MakePlan(paired, plan.inputs, plan.output);
  }
  std::vector<Column> both = plan.inputs[0]->output;
  std::ranges::copy(plan.inputs[1]->output, std::back_inserter(both));
  return MakePlan(Filter{AllOf(std::move(others))},
                  {MakePlan(paired, plan.inputs, std::move(both))}, plan.output);
}

PlanPtr Choose(const PlanPtr& plan, const Conditions& needed, const Settings& settings) {
  const std::vector<Conditions> of_inputs = NeededOfInputs(*plan, needed);
  if (plan->As<Join>() != nullptr) {
    if (PlanPtr paired = JoinByBucket(*plan, of_inputs, settings)) {
      return paired;
    }
  }
  std::vector<PlanPtr> inputs;
  inputs.reserve(plan->inputs.size());
  for (std::size_t i = 0; i < plan->inputs.size(); ++i) {
    inputs.push_back(Choose(plan->inputs[i], of_inputs[i], settings));
  }
  return inputs == plan->inputs ? plan : MakePlan(plan->node, std::move(inputs), plan->output);
}

}  // namespace

PlanPtr ChooseBucketJoins(const PlanPtr& plan, const Context& context) {
  int bucketed = 0;
  ForEachScan(*plan, [&](const Scan& scan) {
    bucketed += scan.table->storage.bucketing.count > 0 ? 1 : 0;
  });
  const bool possible = bucketed > 1 && context.settings.Flag("skep.join.by.bucket");
  return possible ? Choose(plan, {}, context.settings) : plan;
}

}  // namespace skep::plan
