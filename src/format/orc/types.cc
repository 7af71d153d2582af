#include "format/orc/types.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <orc/Exceptions.hh>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::orc_format {
namespace {

// The types that have no parameters.
constexpr std::pair<TypeKind, orc::TypeKind> kPlainKinds[] = {
    {TypeKind::kBoolean, orc::BOOLEAN},     {TypeKind::kTinyInt, orc::BYTE},
    {TypeKind::kSmallInt, orc::SHORT},      {TypeKind::kInt, orc::INT},
    {TypeKind::kBigInt, orc::LONG},         {TypeKind::kFloat, orc::FLOAT},
    {TypeKind::kDouble, orc::DOUBLE},       {TypeKind::kString, orc::STRING},
    {TypeKind::kBinary, orc::BINARY},       {TypeKind::kDate, orc::DATE},
    {TypeKind::kTimestamp, orc::TIMESTAMP}, {TypeKind::kTimestampLocalTz, orc::TIMESTAMP_INSTANT},
};

std::unique_ptr<orc::Type> ToOrcType(const Type& type, const std::string& column) {
  switch (type.kind()) {
    case TypeKind::kDecimal:
      return orc::createDecimalType(type.precision(), type.scale());
    case TypeKind::kVarchar:
      return orc::createCharType(orc::VARCHAR, type.length());
    case TypeKind::kChar:
      return orc::createCharType(orc::CHAR, type.length());
    case TypeKind::kArray:
      return orc::createListType(ToOrcType(type.element(), column));
    case TypeKind::kMap:
      return orc::createMapType(ToOrcType(type.map_key(), column),
                                ToOrcType(type.map_value(), column));
    case TypeKind::kStruct: {
      auto result = orc::createStructType();
      for (const Field& field : type.children()) {
        result->addStructField(field.name, ToOrcType(field.type, column));
      }
      return result;
    }
    case TypeKind::kUnion: {
      auto result = orc::createUnionType();
      for (std::size_t i = 1; i < type.children().size(); ++i) {
        result->addUnionChild(ToOrcType(type.children()[i].type, column));
      }
      return result;
    }
    default:
      break;
  }
  for (const auto& [kind, orc_kind] : kPlainKinds) {
    if (kind == type.kind()) {
      return orc::createPrimitiveType(orc_kind);
    }
  }
  throw Error(ErrorCode::kUnsupported,
              fmt::format("ORC cannot store the type {} of column {}", type.ToString(), column),
              "Cast it to another type.");
}

Type FromOrcDecimal(const orc::Type& type) {
  if (IsUnsizedDecimal(type)) {
    return Type::Decimal(orc::DEFAULT_DECIMAL_PRECISION, orc::DEFAULT_DECIMAL_SCALE);
  }
  if (type.getPrecision() > Type::kMaxPrecision || type.getScale() > type.getPrecision()) {
    throw orc::ParseError("there is no type " + type.toString());
  }
  return Type::Decimal(static_cast<int>(type.getPrecision()), static_cast<int>(type.getScale()));
}

}  // namespace

std::vector<Field> EventFields() {
  return {{"operation", TypeKind::kInt},
          {"originalTransaction", TypeKind::kBigInt},
          {"bucket", TypeKind::kInt},
          {"rowId", TypeKind::kBigInt},
          {"currentTransaction", TypeKind::kBigInt}};
}

std::vector<Field> EventFileColumns(const std::vector<Field>& data_columns) {
  std::vector<Field> columns = EventFields();
  columns.push_back({"row", Type::Struct(data_columns)});
  return columns;
}

bool AreEventColumns(const std::vector<Field>& columns) {
  static const std::vector<Field> kWanted = EventFileColumns({});
  return std::ranges::equal(columns, kWanted, EqualsIgnoreCase, &Field::name, &Field::name) &&
         columns.back().type.kind() == TypeKind::kStruct;
}

std::unique_ptr<orc::Type> ToOrcSchema(const std::vector<Field>& columns) {
  auto root = orc::createStructType();
  for (const Field& column : columns) {
    root->addStructField(column.name, ToOrcType(column.type, column.name));
  }
  root->getColumnId();  // Numbers the columns now, which is not safe once threads share them.
  return root;
}

Type FromOrcType(const orc::Type& type) {
  const std::uint64_t length = type.getMaximumLength();
  std::vector<Type> members;
  members.reserve(type.getSubtypeCount());
  for (std::uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
    members.push_back(FromOrcType(*type.getSubtype(i)));
  }
  switch (type.getKind()) {
    case orc::DECIMAL:
      return FromOrcDecimal(type);
    case orc::VARCHAR:
      return length > 0 && length <= Type::kMaxVarcharLength
                 ? Type::Varchar(static_cast<int>(length))
                 : Type(TypeKind::kString);
    case orc::CHAR:
      return length > 0 && length <= Type::kMaxCharLength ? Type::Char(static_cast<int>(length))
                                                          : Type(TypeKind::kString);
    case orc::GEOMETRY:
    case orc::GEOGRAPHY:
      return TypeKind::kBinary;
    case orc::LIST:
      return Type::Array(members.at(0));
    case orc::MAP:
      return Type::Map(members.at(0), members.at(1));
    case orc::UNION:
      return Type::Union(members);
    case orc::STRUCT: {
      std::vector<Field> fields;
      fields.reserve(members.size());
      for (const Type& member : members) {
        fields.push_back({.name = type.getFieldName(fields.size()), .type = member});
      }
      return Type::Struct(std::move(fields));
    }
    default:
      break;
  }
  for (const auto& [kind, orc_kind] : kPlainKinds) {
    if (orc_kind == type.getKind()) {
      return kind;
    }
  }
  throw orc::ParseError("a column has an unknown type");
}

}  // namespace skep::orc_format
