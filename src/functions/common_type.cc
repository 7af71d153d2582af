// Hive's rules for when a cast happens unasked.
#include <algorithm>

#include "base/strings.h"
#include "functions/cast.h"
#include "functions/decimal_math.h"

namespace skep {
namespace {

using enum TypeKind;
using Rule = std::optional<Type> (*)(const Type&, const Type&);

// A number converts to any type of a higher rank.
int NumericRank(const Type& type) {
  constexpr TypeKind kOrder[] = {kTinyInt, kSmallInt, kInt, kBigInt, kDecimal, kFloat, kDouble};
  return static_cast<int>(std::ranges::find(kOrder, type.kind()) - std::begin(kOrder));
}

Type CommonNumber(const Type& left, const Type& right) {
  const Type& higher = NumericRank(left) >= NumericRank(right) ? left : right;
  if (higher.kind() != kDecimal) {
    return higher;
  }
  const Type a = AsDecimal(left);
  const Type b = AsDecimal(right);
  const int whole_digits = std::max(a.precision() - a.scale(), b.precision() - b.scale());
  const int scale = std::min(std::max(a.scale(), b.scale()), Type::kMaxPrecision - whole_digits);
  return Type::Decimal(whole_digits + scale, scale);
}

Type CommonText(const Type& left, const Type& right) {
  if (left.kind() != right.kind()) {
    return kString;
  }
  return left.length() >= right.length() ? left : right;
}

std::optional<Type> CommonNested(const Type& left, const Type& right, Rule rule) {
  if (left.kind() != right.kind() || left.children().size() != right.children().size()) {
    return std::nullopt;
  }
  std::vector<Field> fields = left.children();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Field& other = right.children()[i];
    const std::optional<Type> common = rule(fields[i].type, other.type);
    if (!common || !EqualsIgnoreCase(fields[i].name, other.name)) {
      return std::nullopt;
    }
    fields[i].type = *common;
  }
  switch (left.kind()) {
    case kArray:
      return Type::Array(fields[0].type);
    case kMap:
      return Type::Map(fields[0].type.children()[0].type, fields[0].type.children()[1].type);
    case kStruct:
      return Type::Struct(std::move(fields));
    default:
      return std::nullopt;
  }
}

// What all three rules agree on. `rule` decides for the members of nested types.
std::optional<Type> CommonWithinGroup(const Type& left, const Type& right, Rule rule) {
  if (left == right || right.kind() == kVoid) {
    return left;
  }
  if (left.kind() == kVoid) {
    return right;
  }
  if (left.IsNumeric() && right.IsNumeric()) {
    return CommonNumber(left, right);
  }
  if (left.IsText() && right.IsText()) {
    return CommonText(left, right);
  }
  if (IsPointInTime(left) && IsPointInTime(right)) {
    return std::max(left.kind(), right.kind());
  }
  return left.IsNested() ? CommonNested(left, right, rule) : std::nullopt;
}

std::optional<Type> ComparisonAcrossGroups(const Type& type, const Type& other) {
  if (IsPointInTime(type) && other.IsText()) {
    return type;
  }
  if (type.IsNumeric() && (other.IsText() || other.kind() == kTimestamp)) {
    return kDouble;
  }
  if (type.kind() == kBoolean && (other.IsNumeric() || other.IsText())) {
    return kDouble;
  }
  if (type.IsNumeric() && IsPointInTime(other)) {
    return kString;
  }
  return std::nullopt;
}

}  // namespace

bool IsPointInTime(const Type& type) {
  return type.kind() >= kDate && type.kind() <= kTimestampLocalTz;
}

bool IsImplicitCast(const Type& from, const Type& to) {
  if (from == to || from.kind() == kVoid) {
    return true;
  }
  if (from.IsNested()) {
    return from.kind() == to.kind() &&
           std::ranges::equal(from.children(), to.children(), IsImplicitCast, &Field::type,
                              &Field::type);
  }
  if (to.IsText()) {
    return from.IsText() || from.IsNumeric() || IsPointInTime(from);
  }
  if (from.IsText()) {
    return to.kind() == kDouble;
  }
  if (IsPointInTime(from) && IsPointInTime(to)) {
    return from.kind() <= to.kind();
  }
  return from.IsNumeric() && to.IsNumeric() && NumericRank(from) <= NumericRank(to);
}

std::optional<Type> CommonTypeForComparison(const Type& left, const Type& right) {
  if (std::optional<Type> type = CommonWithinGroup(left, right, CommonTypeForComparison)) {
    return type;
  }
  const std::optional<Type> type = ComparisonAcrossGroups(left, right);
  return type ? type : ComparisonAcrossGroups(right, left);
}

std::optional<Type> CommonTypeForEquality(const Type& left, const Type& right) {
  const std::optional<Type> type = CommonTypeForComparison(left, right);
  const bool rounds =
      type && type->kind() == kDecimal && type->scale() < std::max(left.scale(), right.scale());
  return rounds ? kString : type;
}

std::optional<Type> CommonTypeForResult(const Type& left, const Type& right) {
  if (std::optional<Type> type = CommonWithinGroup(left, right, CommonTypeForResult)) {
    return type;
  }
  if ((left.IsText() && IsImplicitCast(right, kString)) ||
      (right.IsText() && IsImplicitCast(left, kString))) {
    return kString;
  }
  return std::nullopt;
}

std::optional<Type> CommonTypeForUnion(const Type& left, const Type& right) {
  return CommonWithinGroup(left, right, CommonTypeForUnion);
}

}  // namespace skep
