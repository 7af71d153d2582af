#include "server/hiveserver/wire_types.h"

#include <algorithm>
#include <array>

#include "base/transformed.h"
#include "server/hiveserver/protocol.h"
#include "server/hiveserver/row_encoding.h"
#include "types/utf8.h"

namespace skep::server::hiveserver {
namespace {

constexpr int kJdbcOther = 1111;

constexpr auto kWireTypes = std::to_array<WireType>({
    {TypeKind::kVoid, 16, "VOID", 0, 0},
    {TypeKind::kBoolean, 0, "BOOLEAN", 16, 0},
    {TypeKind::kTinyInt, 1, "TINYINT", -6, 3},
    {TypeKind::kSmallInt, 2, "SMALLINT", 5, 5},
    {TypeKind::kInt, 3, "INT", 4, 10},
    {TypeKind::kBigInt, 4, "BIGINT", -5, 19},
    {TypeKind::kFloat, 5, "FLOAT", 6, 7},
    {TypeKind::kDouble, 6, "DOUBLE", 8, 15},
    {TypeKind::kDecimal, 15, "DECIMAL", 3, 0},
    {TypeKind::kString, 7, "STRING", 12, INT32_MAX},
    {TypeKind::kVarchar, 18, "VARCHAR", 12, 0},
    {TypeKind::kChar, 19, "CHAR", 1, 0},
    {TypeKind::kBinary, 9, "BINARY", -2, INT32_MAX},
    {TypeKind::kDate, 17, "DATE", 91, 10},
    {TypeKind::kTimestamp, 8, "TIMESTAMP", 93, 29},
    {TypeKind::kTimestampLocalTz, 22, "TIMESTAMP WITH LOCAL TIME ZONE", kJdbcOther, 31},
    {TypeKind::kIntervalYearMonth, 20, "INTERVAL_YEAR_MONTH", kJdbcOther, 0},
    {TypeKind::kIntervalDayTime, 21, "INTERVAL_DAY_TIME", kJdbcOther, 0},
    {TypeKind::kArray, 10, "ARRAY", 2003, 0},
    {TypeKind::kMap, 11, "MAP", 2000, 0},
    {TypeKind::kStruct, 12, "STRUCT", 2002, 0},
    {TypeKind::kUnion, 13, "UNIONTYPE", kJdbcOther, 0},
});

bool IsKnownTo(std::int32_t version, TypeKind kind) {
  if (kind == TypeKind::kIntervalYearMonth || kind == TypeKind::kIntervalDayTime) {
    return version >= kIntervalsVersion;
  }
  // Unions are older, but impyla, which asks for an old version, fails on them.
  const bool is_rare = kind == TypeKind::kTimestampLocalTz || kind == TypeKind::kUnion;
  return !is_rare || version >= kNewestVersion;
}

tcli::PrimitiveType DescribeType(const Type& type, std::int32_t version) {
  tcli::PrimitiveType primitive;
  primitive.id = WireTypeOf(IsKnownTo(version, type.kind()) ? type.kind() : TypeKind::kString).id;
  const auto qualify = [&](const char* name, int number) {
    primitive.__isset.qualifiers = true;
    primitive.qualifiers.values[name].__set_number(number);
  };
  if (type.kind() == TypeKind::kDecimal) {
    qualify("precision", type.precision());
    qualify("scale", type.scale());
  } else if (type.kind() == TypeKind::kChar || type.kind() == TypeKind::kVarchar) {
    qualify("characterMaximumLength", type.length());
  }
  return primitive;
}

Type ReadType(const tcli::TypeDescription& description) {
  if (description.entries.empty() || !description.entries.front().__isset.primitive) {
    return TypeKind::kString;
  }
  const tcli::PrimitiveType& primitive = description.entries.front().primitive;
  const auto* known = std::ranges::find(kWireTypes, primitive.id, &WireType::id);
  const TypeKind kind = known == kWireTypes.end() ? TypeKind::kString : known->kind;
  const auto& qualifiers = primitive.qualifiers.values;
  if (kind == TypeKind::kDecimal && qualifiers.contains("precision") &&
      qualifiers.contains("scale")) {
    return Type::Decimal(qualifiers.at("precision").number, qualifiers.at("scale").number);
  }
  return TravelsAsText(kind) ? TypeKind::kString : kind;
}

}  // namespace

std::span<const WireType> WireTypes() {
  return kWireTypes;
}

const WireType& WireTypeOf(TypeKind kind) {
  return kWireTypes.at(static_cast<std::size_t>(kind));
}

tcli::Schema DescribeColumns(const std::vector<Field>& columns, std::int32_t version) {
  tcli::Schema schema;
  for (const Field& field : columns) {
    tcli::ColumnDescription& column = schema.columns.emplace_back();
    column.name = AsValidUtf8(field.name);
    column.type.entries.emplace_back().__set_primitive(DescribeType(field.type, version));
    column.position = static_cast<std::int32_t>(schema.columns.size());
  }
  return schema;
}

std::vector<Field> ReadSchema(const tcli::Schema& schema) {
  return Transformed(schema.columns, [](const tcli::ColumnDescription& column) {
    return Field{column.name, ReadType(column.type)};
  });
}

}  // namespace skep::server::hiveserver
