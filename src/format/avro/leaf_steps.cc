#include "format/avro/leaf_steps.h"

#include <utility>

#include "format/avro/hive_types.h"
#include "format/narrowing.h"
#include "types/decimal.h"

namespace skep::avro {
namespace {

using Action = Step::Action;
using Kind = Schema::Kind;

// The declared type settles what the file leaves open. As in Avro's resolution, a plain number
// takes its meaning from the reader.
struct Leaf {
  Step step;
  Type type;  // Of the values that the step gives.
};

Leaf IntLeaf(const Schema& stored, const Type& declared, const TimeRules& times) {
  if (stored.logical == "date" ? !declared.IsInteger()
                               : stored.logical.empty() && declared == TypeKind::kDate) {
    return {{times.IsHybrid() ? Action::kHybridDate : Action::kInt}, TypeKind::kDate};
  }
  if (declared == TypeKind::kBigInt) {
    return {{Action::kLong}, declared};
  }
  return {{Action::kInt}, TypeKind::kInt};
}

Leaf LongLeaf(const Schema& stored, const Type& declared, const TimeRules& times) {
  constexpr std::int64_t kNanosPerMilli = 1'000'000;
  const std::int64_t unit = stored.logical.empty() && declared == TypeKind::kTimestamp
                                ? kNanosPerMilli
                                : NanosPerUnit(stored);
  if (unit == 0 || declared.IsNumeric()) {
    return {{Action::kLong}, TypeKind::kBigInt};
  }
  const bool is_instant = !stored.logical.starts_with("local-");
  const bool stays_instant = is_instant && declared.kind() == TypeKind::kTimestampLocalTz;
  return {{.action = Action::kTimestamp,
           .bound = unit,
           .clock = std::make_unique<TimestampClock>(times.Clock(is_instant && !stays_instant))},
          stays_instant ? declared : TypeKind::kTimestamp};
}

// Writers do not all keep to the precision that they state.
Leaf BytesLeaf(const Schema& stored, const Type& declared) {
  if (!IsDecimal(stored) || declared == TypeKind::kBinary) {
    return {{stored.kind == Kind::kFixed ? Action::kFixed : Action::kBytes},
            declared.IsText() ? TypeKind::kString : TypeKind::kBinary};
  }
  const Type type = declared.kind() == TypeKind::kDecimal && declared.scale() == stored.scale
                        ? declared
                        : Type::Decimal(Type::kMaxPrecision, stored.scale);
  return {{.action = Action::kDecimal, .bound = PowerOfTen(type.precision())}, type};
}

Leaf TextLeaf(const Schema& stored, const Type& declared) {
  if (declared.IsText() && stored.kind == Kind::kString && stored.size > 0 &&
      stored.logical == KindName(declared.kind()) && stored.size == declared.length()) {
    return {{Action::kFittedText}, declared};
  }
  return {{stored.kind == Kind::kEnum ? Action::kEnum : Action::kBytes},
          declared == TypeKind::kBinary ? declared : TypeKind::kString};
}

Leaf LeafOf(const Schema& stored, const Type& declared, const TimeRules& times) {
  switch (stored.kind) {
    case Kind::kBoolean:
      return {{Action::kBoolean}, TypeKind::kBoolean};
    case Kind::kInt:
      return IntLeaf(stored, declared, times);
    case Kind::kLong:
      return LongLeaf(stored, declared, times);
    case Kind::kFloat:
      return {{Action::kFloat}, TypeKind::kFloat};
    case Kind::kDouble:
      return {{Action::kDouble}, TypeKind::kDouble};
    case Kind::kBytes:
    case Kind::kFixed:
      return BytesLeaf(stored, declared);
    default:
      return TextLeaf(stored, declared);
  }
}

}  // namespace

std::optional<Step> PlanLeaf(const Schema& stored, const Type& declared, const TimeRules& times,
                             const TimeZone& zone, LossSite site) {
  auto [step, type] = LeafOf(stored, declared, times);
  step.type = &stored;
  step.site = site;
  if (type == declared) {
    return std::move(step);
  }
  if (!CanReadAs(type, declared)) {
    return std::nullopt;
  }
  Step convert{
      .action = Action::kConvert,
      .conversion = std::make_unique<Conversion>(
          type, NotingLosses(StoredConversion(type, declared, zone), type, declared, zone, site))};
  convert.members.push_back(std::move(step));
  return convert;
}

}  // namespace skep::avro
