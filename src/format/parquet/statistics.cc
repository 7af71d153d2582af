#include "format/parquet/statistics.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "format/parquet/int96.h"
#include "types/decimal.h"

namespace skep::parquet {
namespace {

// What is certain about a column's values, as the declared type, in one row group.
struct Facts {
  bool may_have_nulls = true;
  bool may_have_values = true;
  bool may_have_nan = false;  // Which is above every number, and which statistics leave out.
  std::optional<Value> lower;
  std::optional<Value> upper;
};

template <class T>
std::optional<T> Load(std::string_view bytes) {
  T value{};
  if (bytes.size() != sizeof value) {
    return std::nullopt;
  }
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

std::optional<Int128> LoadInteger(std::string_view bytes, thrift::Type::type physical) {
  if (physical == thrift::Type::INT32) {
    return Load<std::int32_t>(bytes);
  }
  if (physical == thrift::Type::INT64) {
    return Load<std::int64_t>(bytes);
  }
  if (bytes.empty() || bytes.size() > sizeof(Int128)) {
    return std::nullopt;
  }
  Int128 value = (bytes[0] & 0x80) != 0 ? -1 : 0;
  for (const char byte : bytes) {
    value = value * 256 + static_cast<unsigned char>(byte);
  }
  return value;
}

// A bound as a value of the leaf's stored type. Nullopt if it is malformed or NaN.
std::optional<Value> LoadBound(const std::string& bytes, const ColumnPlan& plan) {
  const thrift::Type::type physical = plan.shape->element->type;
  if (plan.stored.IsFloating()) {
    const double real = physical == thrift::Type::FLOAT ? Load<float>(bytes).value_or(NAN)
                                                        : Load<double>(bytes).value_or(NAN);
    return std::isnan(real) ? std::nullopt : std::optional(Value::Real(real));
  }
  if (plan.stored.kind() == TypeKind::kBoolean) {
    return bytes.size() == 1 ? std::optional(Value::Boolean(bytes[0] != 0)) : std::nullopt;
  }
  if (plan.stored.physical() == Physical::kString) {
    return Value::String(bytes);
  }
  const std::optional<Int128> integer = LoadInteger(bytes, physical);
  return integer ? std::optional(Value::Integer(*integer)) : std::nullopt;
}

// Whether no value becomes NULL, or changes its place in the order, on its way from the natural
// type to the declared one.
bool KeepsOrder(const Type& natural, const Type& declared) {
  if (natural.IsInteger() && declared.IsInteger()) {
    return declared.kind() >= natural.kind();
  }
  if (natural.kind() == TypeKind::kDecimal && declared.kind() == TypeKind::kDecimal) {
    return declared.scale() >= natural.scale() &&
           declared.precision() - declared.scale() >= natural.precision() - natural.scale();
  }
  return natural == declared ||
         (natural.kind() == TypeKind::kFloat && declared.kind() == TypeKind::kDouble) ||
         (natural.kind() == TypeKind::kString && declared.kind() == TypeKind::kVarchar);
}

// Turns bounds on the stored values into bounds on the declared ones, if that can be done.
bool ConvertBounds(const ColumnPlan& plan, Value& lower, Value& upper) {
  const Leaf& leaf = plan.leaf;
  const auto multiply = [&](Int128 factor) {
    lower = Value::Integer(lower.integer() * factor);
    upper = Value::Integer(upper.integer() * factor);
  };
  switch (leaf.kind) {
    case Leaf::Kind::kPlain:
      if (plan.declared.kind() == TypeKind::kDecimal) {
        multiply(PowerOfTen(plan.declared.scale() - leaf.natural.scale()));
      } else if (plan.declared.kind() == TypeKind::kVarchar) {
        // A value cut to n characters keeps at least n bytes.
        lower = Value::String(lower.string().substr(0, plan.declared.length()));
      }
      return true;
    case Leaf::Kind::kHybridDate:
      return lower.integer() >= kFirstGregorianDay;
    case Leaf::Kind::kTimestamp:
      multiply(leaf.nanos_per_unit);
      return leaf.clock->IsVerbatimFrom(lower.integer());
    default:
      return false;
  }
}

void AddBounds(const thrift::Statistics& statistics, const ColumnPlan& plan,
               const thrift::FileMetaData& footer, Facts& facts) {
  const thrift::SchemaElement& element = *plan.shape->element;
  const bool bytes = PhysicalTypeOf(element).kind() == TypeKind::kBinary;
  // The old pair of fields compares bytes as signed, and so did parquet-cpp for decimals before it
  // joined Arrow. The new pair has a meaning only where the footer gives an order, and that of an
  // annotation such as INTERVAL is not the order of bytes.
  const bool is_new = statistics.__isset.min_value && statistics.__isset.max_value &&
                      plan.shape->chunk < footer.column_orders.size() &&
                      footer.column_orders[plan.shape->chunk].__isset.TYPE_ORDER;
  const bool is_old = statistics.__isset.min && statistics.__isset.max && !bytes;
  const bool misordered = bytes && (plan.stored.kind() == TypeKind::kDecimal
                                        ? footer.created_by.starts_with("parquet-cpp version")
                                        : element.type != thrift::Type::BYTE_ARRAY);
  if (!(is_new || is_old) || misordered) {
    return;
  }
  std::optional<Value> lower = LoadBound(is_new ? statistics.min_value : statistics.min, plan);
  std::optional<Value> upper = LoadBound(is_new ? statistics.max_value : statistics.max, plan);
  if (lower && upper && !(*upper < *lower) && ConvertBounds(plan, *lower, *upper)) {
    facts.lower = std::move(lower);
    facts.upper = std::move(upper);
  }
}

Facts FactsOf(const ColumnPlan& plan, const thrift::RowGroup& group,
              const thrift::FileMetaData& footer) {
  if (plan.shape == nullptr) {
    return {.may_have_values = false};
  }
  Facts facts{.may_have_nan = plan.declared.IsFloating()};
  const thrift::Statistics& statistics = group.columns[plan.shape->chunk].meta_data.statistics;
  const bool keeps_order = KeepsOrder(plan.leaf.natural, plan.declared);
  // Writers from before column orders existed could count NULLs wrongly.
  if (statistics.__isset.null_count && !footer.column_orders.empty()) {
    facts.may_have_values = statistics.null_count != group.num_rows;
    facts.may_have_nulls =
        statistics.null_count != 0 || !keeps_order || plan.leaf.clock ||
        (plan.leaf.kind == Leaf::Kind::kUnsigned && plan.leaf.natural == plan.leaf.stored);
  }
  if (keeps_order) {
    AddBounds(statistics, plan, footer, facts);
  }
  return facts;
}

bool MayHold(const Predicate& predicate, const Facts& facts) {
  if (predicate.op == Predicate::Op::kIsNull) {
    return facts.may_have_nulls;
  }
  if (!facts.may_have_values || !facts.lower) {
    return facts.may_have_values;
  }
  switch (predicate.op) {
    case Predicate::Op::kIn:
      return std::ranges::any_of(predicate.values, [&](const Value& value) {
        return (facts.may_have_nan && std::isnan(value.real())) ||
               !(value < *facts.lower || *facts.upper < value);
      });
    case Predicate::Op::kLess:
      return *facts.lower < predicate.values[0];
    case Predicate::Op::kLessOrEqual:
      return !(predicate.values[0] < *facts.lower);
    case Predicate::Op::kGreater:
      return facts.may_have_nan || predicate.values[0] < *facts.upper;
    case Predicate::Op::kGreaterOrEqual:
      return facts.may_have_nan || !(*facts.upper < predicate.values[0]);
    default:
      return true;
  }
}

bool IsJunction(const Predicate& predicate) {
  return predicate.op == Predicate::Op::kAnd || predicate.op == Predicate::Op::kOr;
}

}  // namespace

RowGroupFilter::RowGroupFilter(const Predicate& predicate, const Planner& planner,
                               const thrift::FileMetaData& footer)
    : predicate_(predicate), footer_(footer) {
  PlanColumns(predicate, planner);
}

void RowGroupFilter::PlanColumns(const Predicate& predicate, const Planner& planner) {
  if (!IsJunction(predicate) && !plans_.contains(predicate.column)) {
    plans_.emplace(predicate.column, planner.Plan(predicate.column));
  }
  for (const Predicate& child : predicate.children) {
    PlanColumns(child, planner);
  }
}

bool RowGroupFilter::MayMatch(const Predicate& predicate, const thrift::RowGroup& group) const {
  if (!IsJunction(predicate)) {
    return MayHold(predicate, FactsOf(plans_.at(predicate.column), group, footer_));
  }
  const auto may_match = [&](const Predicate& child) { return MayMatch(child, group); };
  return predicate.op == Predicate::Op::kAnd ? std::ranges::all_of(predicate.children, may_match)
                                             : std::ranges::any_of(predicate.children, may_match);
}

}  // namespace skep::parquet
