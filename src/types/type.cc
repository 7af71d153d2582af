#include "skep/type.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep {
namespace {

struct KindTraits {
  std::string_view name;
  Physical physical;
};

// In the order of TypeKind.
constexpr auto kKinds = std::to_array<KindTraits>({
    {"void", Physical::kBool},
    {"boolean", Physical::kBool},
    {"tinyint", Physical::kInt8},
    {"smallint", Physical::kInt16},
    {"int", Physical::kInt32},
    {"bigint", Physical::kInt64},
    {"float", Physical::kFloat},
    {"double", Physical::kDouble},
    {"decimal", Physical::kInt64},
    {"string", Physical::kString},
    {"varchar", Physical::kString},
    {"char", Physical::kString},
    {"binary", Physical::kString},
    {"date", Physical::kInt32},
    {"timestamp", Physical::kInt128},
    {"timestamp with local time zone", Physical::kInt128},
    {"interval_year_month", Physical::kInt32},
    {"interval_day_time", Physical::kInt128},
    {"array", Physical::kList},
    {"map", Physical::kList},
    {"struct", Physical::kStruct},
    {"uniontype", Physical::kStruct},
});

void RequireRange(std::string_view what, int value, int lowest, int highest) {
  if (value < lowest || value > highest) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} {} is outside the range {} to {}", what, value, lowest, highest));
  }
}

}  // namespace

std::string_view KindName(TypeKind kind) {
  return kKinds[static_cast<std::size_t>(kind)].name;
}

std::size_t WidthOf(Physical physical) {
  constexpr auto kWidths = std::to_array<std::size_t>({1, 1, 2, 4, 8, 16, 4, 8, 16, 16, 0});
  return kWidths[static_cast<std::size_t>(physical)];
}

Type::Type(TypeKind kind, std::vector<Field> children)
    : kind_(kind), children_(std::make_shared<const std::vector<Field>>(std::move(children))) {}

Type Type::Decimal(int precision, int scale) {
  RequireRange("decimal precision", precision, 1, kMaxPrecision);
  RequireRange("decimal scale", scale, 0, precision);
  Type type(TypeKind::kDecimal);
  type.size_ = static_cast<std::uint16_t>(precision);
  type.scale_ = static_cast<std::uint8_t>(scale);
  return type;
}

Type Type::Varchar(int length) {
  RequireRange("varchar length", length, 1, kMaxVarcharLength);
  Type type(TypeKind::kVarchar);
  type.size_ = static_cast<std::uint16_t>(length);
  return type;
}

Type Type::Char(int length) {
  RequireRange("char length", length, 1, kMaxCharLength);
  Type type(TypeKind::kChar);
  type.size_ = static_cast<std::uint16_t>(length);
  return type;
}

Type Type::Array(Type element) {
  return {TypeKind::kArray, {{"element", std::move(element)}}};
}

Type Type::Map(Type key, Type value) {
  Type entry = Struct({{"key", std::move(key)}, {"value", std::move(value)}});
  return {TypeKind::kMap, {{"entry", std::move(entry)}}};
}

Type Type::Struct(std::vector<Field> fields) {
  return {TypeKind::kStruct, std::move(fields)};
}

Type Type::Union(const std::vector<Type>& alternatives) {
  std::vector<Field> fields = {{"tag", TypeKind::kTinyInt}};
  for (const Type& alternative : alternatives) {
    fields.push_back({fmt::format("tag_{}", fields.size() - 1), alternative});
  }
  return {TypeKind::kUnion, std::move(fields)};
}

Physical Type::physical() const {
  if (kind_ == TypeKind::kDecimal && size_ > kMaxNarrowPrecision) {
    return Physical::kInt128;
  }
  return kKinds[static_cast<std::size_t>(kind_)].physical;
}

const std::vector<Field>& Type::children() const {
  static const std::vector<Field> kNone;
  return children_ ? *children_ : kNone;
}

bool Type::Holds(TypeKind kind) const {
  return kind_ == kind ||
         std::ranges::any_of(children(), [&](const Field& part) { return part.type.Holds(kind); });
}

const Type& Type::element() const {
  return children().at(0).type;
}

const Type& Type::map_key() const {
  return element().children().at(0).type;
}

const Type& Type::map_value() const {
  return element().children().at(1).type;
}

std::string Type::ToString() const {
  const std::string_view name = KindName(kind_);
  std::vector<std::string> parts;
  switch (kind_) {
    case TypeKind::kDecimal:
      return fmt::format("{}({},{})", name, precision(), scale());
    case TypeKind::kVarchar:
    case TypeKind::kChar:
      return fmt::format("{}({})", name, length());
    case TypeKind::kArray:
      parts = {element().ToString()};
      break;
    case TypeKind::kMap:
      parts = {map_key().ToString(), map_value().ToString()};
      break;
    case TypeKind::kStruct:
      for (const Field& field : children()) {
        parts.push_back(field.name + ":" + field.type.ToString());
      }
      break;
    case TypeKind::kUnion:
      for (std::size_t i = 1; i < children().size(); ++i) {
        parts.push_back(children()[i].type.ToString());
      }
      break;
    default:
      return std::string(name);
  }
  return fmt::format("{}<{}>", name, Join(parts, ","));
}

bool Type::operator==(const Type& other) const {
  const auto same = [](const Field& left, const Field& right) {
    return left.type == right.type && EqualsIgnoreCase(left.name, right.name);
  };
  return kind_ == other.kind_ && size_ == other.size_ && scale_ == other.scale_ &&
         (children_ == other.children_ || std::ranges::equal(children(), other.children(), same));
}

}  // namespace skep
