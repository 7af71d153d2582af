#include "format/iceberg/pruning.h"

#include <algorithm>
#include <cmath>

#include "format/iceberg/single_values.h"
#include "types/utf8.h"

namespace skep::iceberg {
namespace {

using Op = Predicate::Op;

// What is known of some values. A bound that is NULL is unknown.
struct ValueRange {
  bool may_have_null = true;
  bool may_have_nan = false;
  bool may_have_others = true;
  Value lower;
  Value upper;
};

bool IsConnective(const Predicate& predicate) {
  return predicate.op == Op::kAnd || predicate.op == Op::kOr;
}

// In queries NaN equals itself, and is greater than all else.
bool MayHoldFor(const Predicate& test, const Value& lower, const Value& upper) {
  if (test.op == Op::kIn) {
    const auto first = std::lower_bound(test.values.begin(), test.values.end(), lower);
    return first != test.values.end() && (upper.is_null() || !(upper < *first));
  }
  const bool is_below = test.op == Op::kLess || test.op == Op::kLessOrEqual;
  if ((is_below ? lower : upper).is_null()) {
    return true;
  }
  const int order = is_below ? test.values[0].Compare(lower) : upper.Compare(test.values[0]);
  return order > 0 ||
         (order == 0 && (test.op == Op::kLessOrEqual || test.op == Op::kGreaterOrEqual));
}

template <class RangeOf>
bool MayHoldIn(const Predicate& predicate, const RangeOf& range_of) {
  if (IsConnective(predicate)) {
    const auto may_hold = [&](const Predicate& child) { return MayHoldIn(child, range_of); };
    return predicate.op == Op::kAnd ? std::ranges::all_of(predicate.children, may_hold)
                                    : std::ranges::any_of(predicate.children, may_hold);
  }
  const ValueRange range = range_of(predicate.column);
  if (predicate.op == Op::kIsNull || predicate.op == Op::kIsNotNull) {
    return predicate.op == Op::kIsNull ? range.may_have_null
                                       : range.may_have_nan || range.may_have_others;
  }
  const Value nan = Value::Real(std::nan(""));
  return (range.may_have_nan && MayHoldFor(predicate, nan, nan)) ||
         (range.may_have_others && MayHoldFor(predicate, range.lower, range.upper));
}

// Old writers let NaN into their bounds, which then say nothing.
void SetBounds(ValueRange& range, const std::optional<std::string>& lower,
               const std::optional<std::string>& upper, const Type& type) {
  range.lower = lower ? FromBytes(*lower, type) : Value();
  range.upper = upper ? FromBytes(*upper, type) : Value();
  const auto is_nan = [](const Value& value) {
    return !value.is_null() && std::isnan(value.real());
  };
  if (type.IsFloating() && (is_nan(range.lower) || is_nan(range.upper))) {
    range.lower = range.upper = {};
  }
}

void SortLists(Predicate& predicate) {
  std::sort(predicate.values.begin(), predicate.values.end());
  std::ranges::for_each(predicate.children, SortLists);
}

// The partition of the lowest integers has wrapped round to the top.
Predicate OrWrapped(Predicate test, const PartitionField& partition) {
  if (partition.transform.kind != Transform::Kind::kTruncate || !partition.type.IsInteger()) {
    return test;
  }
  const Value least = Value::Integer(partition.type == TypeKind::kInt ? INT32_MIN : INT64_MIN);
  const Value wrapped = Apply(partition.transform, least, partition.type);
  if (test.op == Op::kGreaterOrEqual) {
    return test.values[0] == wrapped ? Predicate() : test;
  }
  return {.op = Op::kOr, .children = {test, {Op::kIn, test.column, {wrapped}}}};
}

// What a test of a column implies of a partition field that is made from it.
Predicate ProjectTest(Predicate test, const PartitionField& partition, std::size_t index) {
  const Transform& transform = partition.transform;
  const Type& type = partition.source_type;
  test.column = index;
  if (partition.type == TypeKind::kVoid || transform.kind == Transform::Kind::kVoid) {
    return {};
  }
  if (transform.kind == Transform::Kind::kIdentity || test.values.empty()) {
    return test;
  }
  const auto is_odd = [&](const Value& value) {
    return type.IsText() && !IsValidUtf8(value.string());
  };
  if ((transform.kind == Transform::Kind::kBucket && test.op != Op::kIn) ||
      std::ranges::any_of(test.values, is_odd)) {
    return {};
  }
  if (test.op == Op::kLess || test.op == Op::kGreater) {
    if (type.physical() != Physical::kString) {
      test.values[0] = Value::Integer(test.values[0].integer() + (test.op == Op::kLess ? -1 : 1));
    }
    test.op = test.op == Op::kLess ? Op::kLessOrEqual : Op::kGreaterOrEqual;
  }
  for (const Value& value : std::exchange(test.values, {})) {
    const Value result = Apply(transform, value, type);
    // Up to release 0.10, Iceberg put times before 1970 in the next partition.
    const bool may_be_late = transform.IsOfTime() && result.integer() < 0;
    if (may_be_late && test.op != Op::kGreaterOrEqual) {
      test.values.push_back(Value::Integer(result.integer() + 1));
    }
    if (test.op == Op::kIn || test.values.empty()) {
      test.values.push_back(result);
    }
  }
  return test.op == Op::kIn ? test : OrWrapped(std::move(test), partition);
}

Predicate Project(const Predicate& predicate, const Schema& schema, const PartitionSpec& spec) {
  Predicate projected{.op = IsConnective(predicate) ? predicate.op : Op::kAnd};
  for (const Predicate& child : predicate.children) {
    projected.children.push_back(Project(child, schema, spec));
  }
  for (std::size_t i = 0; !IsConnective(predicate) && i < spec.fields.size(); ++i) {
    if (spec.fields[i].source_id == schema.row.members[predicate.column].id) {
      projected.children.push_back(ProjectTest(predicate, spec.fields[i], i));
    }
  }
  return projected;
}

}  // namespace

Pruner::Pruner(const Metadata& metadata, const Schema& schema, const Predicate& predicate)
    : metadata_(metadata), schema_(schema) {
  predicate_ = Restrict(predicate, [&](std::size_t column) {
    if (column >= schema.columns.size() || HoldsTextForms(schema.row.members[column])) {
      return false;
    }
    column_ids_.insert(schema.row.members[column].id);
    return true;
  });
  SortLists(predicate_);
  for (const PartitionSpec& spec : metadata.specs) {
    SortLists(by_spec_[spec.id] = Project(predicate_, schema, spec));
  }
}

bool Pruner::MayMatchManifest(const Manifest& manifest) const {
  const PartitionSpec& spec = metadata_.SpecById(manifest.spec_id);
  return manifest.partitions.size() != spec.fields.size() ||
         MayHoldIn(by_spec_.at(spec.id), [&](std::size_t index) {
           const FieldSummary& summary = manifest.partitions[index];
           const Type& type = spec.fields[index].type;
           ValueRange range{summary.has_null, type.IsFloating() && summary.has_nan.value_or(true),
                            summary.lower || !summary.has_null};
           SetBounds(range, summary.lower, summary.upper, type);
           return range;
         });
}

bool Pruner::MayMatchPartition(int spec_id, const std::vector<Value>& values) const {
  return MayHoldIn(by_spec_.at(spec_id), [&](std::size_t index) {
    const Value& value = values[index];
    return ValueRange{value.is_null(), false, !value.is_null(), value, value};
  });
}

bool Pruner::MayMatchBounds(const DataFile& file) const {
  return MayHoldIn(predicate_, [&](std::size_t column) {
    const Type& type = schema_.columns[column].type;
    ValueRange range{.may_have_nan = type.IsFloating()};
    if (const ColumnMetrics* metrics = file.MetricsOf(schema_.row.members[column].id)) {
      const bool is_all_null = metrics->nulls && metrics->nulls == metrics->values;
      range.may_have_null = metrics->nulls != 0;
      range.may_have_nan &= metrics->nans != 0 && !is_all_null;
      range.may_have_others = !is_all_null;
      SetBounds(range, metrics->lower, metrics->upper, type);
    }
    return range;
  });
}

}  // namespace skep::iceberg
