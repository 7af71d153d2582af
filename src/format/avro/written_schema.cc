#include "format/avro/written_schema.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "format/avro/avro_format.h"
#include "format/avro/binary.h"
#include "format/avro/hive_types.h"
#include "skep/error.h"
#include "types/decimal.h"

namespace skep::avro {
namespace {

using Json = nlohmann::json;

[[noreturn]] void RefuseColumn(const Field& column, std::string_view reason) {
  throw Error(ErrorCode::kUnsupported,
              fmt::format("column {} cannot be stored as Avro, {}", column.name, reason),
              "Change the column, or store the table in another format.");
}

Json Logical(const char* type, std::string_view logical) {
  return {{"type", type}, {"logicalType", logical}};
}

Json Nullable(Json type) {
  return type == "null" ? type : Json::array({"null", std::move(type)});
}

// The types on which Hive and Iceberg agree.
Json CommonType(const Type& type, const Field& column) {
  switch (type.kind()) {
    case TypeKind::kVoid:
      return "null";
    case TypeKind::kTinyInt:
    case TypeKind::kSmallInt:
    case TypeKind::kInt:
      return "int";
    case TypeKind::kBigInt:
      return "long";
    case TypeKind::kBoolean:
    case TypeKind::kFloat:
    case TypeKind::kDouble:
      return KindName(type.kind());
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar:
      return "string";
    case TypeKind::kBinary:
      return "bytes";
    case TypeKind::kDate:
      return Logical("int", "date");
    default:
      RefuseColumn(column, fmt::format("which has no {} in Hive", ToUpper(type.ToString())));
  }
}

Json AsDecimal(Json bytes, const Type& type) {
  bytes.update(
      {{"logicalType", "decimal"}, {"precision", type.precision()}, {"scale", type.scale()}});
  return bytes;
}

// Hive matches the records in a union by name, so these must be numbered exactly as it does.
class HiveSchemaMaker {
 public:
  Json Row(const FileSchema& schema) {
    Json fields = Json::array();
    for (const Field& column : schema.columns) {
      fields.push_back(FieldOf(column, column));
      if (!column.comment.empty()) {
        fields.back()["doc"] = column.comment;
      }
    }
    const std::size_t dot = schema.table.find('.');
    const auto name = [&](std::string_view key, const std::string& otherwise) {
      return FindProperty(schema.properties, key).value_or(ValidName(otherwise));
    };
    return {{"type", "record"},
            {"name", name("avro.schema.name", schema.table.substr(dot + 1))},
            {"namespace", name("avro.schema.namespace",
                               dot == std::string::npos ? "default" : schema.table.substr(0, dot))},
            {"fields", std::move(fields)}};
  }

 private:
  Json FieldOf(const Field& field, const Field& column) {
    if (field.name.empty() || ValidName(field.name) != field.name) {
      RefuseColumn(column, fmt::format("which allows no name such as {}", QuoteName(field.name)));
    }
    return {{"name", ToLower(field.name)},
            {"type", Optional(field.type, column)},
            {"default", nullptr}};
  }

  Json Optional(const Type& type, const Field& column) {
    if (type.kind() != TypeKind::kUnion) {
      return Nullable(Required(type, column));
    }
    Json branches = Json::array({"null"});
    std::set<std::string> kinds = {"null"};
    for (std::size_t i = 1; i < type.children().size(); ++i) {
      const Json& branch = branches.emplace_back(Required(type.children()[i].type, column));
      const std::string kind = branch.is_string() ? branch : branch.value("name", branch["type"]);
      if (!kinds.insert(kind).second) {
        RefuseColumn(column, fmt::format("whose unions cannot have {} twice", kind));
      }
    }
    return branches;
  }

  Json Required(const Type& type, const Field& column) {
    switch (type.kind()) {
      case TypeKind::kVarchar:
      case TypeKind::kChar: {
        Json text = Logical("string", KindName(type.kind()));
        text["maxLength"] = type.length();
        return text;
      }
      case TypeKind::kDecimal:
        return AsDecimal({{"type", "bytes"}}, type);
      case TypeKind::kTimestamp:
        return Logical("long", "timestamp-millis");
      case TypeKind::kArray:
        return {{"type", "array"}, {"items", Optional(type.element(), column)}};
      case TypeKind::kMap:
        if (type.map_key() != TypeKind::kString) {
          RefuseColumn(column, "whose maps have only STRING keys");
        }
        return {{"type", "map"}, {"values", Optional(type.map_value(), column)}};
      case TypeKind::kStruct:
        return Record(type, column);
      case TypeKind::kUnion:
        RefuseColumn(column, "which allows no union directly inside another");
      default:
        return CommonType(type, column);
    }
  }

  Json Record(const Type& type, const Field& column) {
    Json fields = Json::array();
    for (const Field& field : type.children()) {
      fields.push_back(FieldOf(field, column));
    }
    return {{"type", "record"},
            {"name", fmt::format("record_{}", records_++)},
            {"namespace", ""},
            {"fields", std::move(fields)}};
  }

  int records_ = 0;
};

// Each named type is named after its id, which makes the names differ.
class IcebergSchemaMaker {
 public:
  // `column` is null for the row.
  static Json Record(const std::string& name, const std::vector<Field>& members, const FieldId& ids,
                     const Field* column) {
    Json fields = Json::array();
    std::set<std::string> names;
    for (const Field& member : members) {
      const FieldId& id = ids.members.at(fields.size());
      std::string valid = ValidName(member.name);
      while (valid.empty() || !names.insert(valid).second) {
        valid += '_';
      }
      Json field = {{"name", valid},
                    {"type", TypeOf(member.type, id, column != nullptr ? *column : member)},
                    {"field-id", id.id}};
      if (valid != member.name) {
        field["iceberg-field-name"] = member.name;
      }
      if (!id.required) {
        field["default"] = nullptr;
      }
      fields.push_back(std::move(field));
    }
    return {{"type", "record"}, {"name", name}, {"fields", std::move(fields)}};
  }

 private:
  static Json TypeOf(const Type& type, const FieldId& id, const Field& column) {
    return id.required ? Required(type, id, column) : Nullable(Required(type, id, column));
  }

  static Json Fixed(const FieldId& id, std::size_t size) {
    return {{"type", "fixed"}, {"name", fmt::format("fixed_{}", id.id)}, {"size", size}};
  }

  static Json Required(const Type& type, const FieldId& id, const Field& column) {
    switch (id.kind) {
      case FieldId::Kind::kPlain:
        break;
      case FieldId::Kind::kUuid: {
        Json uuid = Fixed(id, 16);
        uuid["logicalType"] = "uuid";
        return uuid;
      }
      case FieldId::Kind::kTime:
        return Logical("long", "time-micros");
      case FieldId::Kind::kFixed:
        return Fixed(id, id.size);
    }
    switch (type.kind()) {
      case TypeKind::kDecimal:
        return AsDecimal(Fixed(id, DecimalBytes(PowerOfTen(type.precision()) - 1).size()), type);
      case TypeKind::kTimestamp:
      case TypeKind::kTimestampLocalTz: {
        Json time = Logical("long", "timestamp-micros");
        time["adjust-to-utc"] = type.kind() == TypeKind::kTimestampLocalTz;
        return time;
      }
      case TypeKind::kArray:
        return {{"type", "array"},
                {"items", TypeOf(type.element(), id.members.at(0), column)},
                {"element-id", id.members[0].id}};
      case TypeKind::kMap:
        return Map(type, id.members.at(0), column);
      case TypeKind::kStruct:
        return Record(fmt::format("r{}", id.id), type.children(), id, &column);
      default:
        return CommonType(type, column);
    }
  }

  static Json Map(const Type& type, FieldId entry, const Field& column) {
    FieldId& key = entry.members.at(0);
    const FieldId& value = entry.members.at(1);
    if (type.map_key().IsText()) {
      return {{"type", "map"},
              {"values", TypeOf(type.map_value(), value, column)},
              {"key-id", key.id},
              {"value-id", value.id}};
    }
    key.required = true;
    Json array = Logical("array", "map");
    array["items"] = Record(fmt::format("k{}_v{}", key.id, value.id),
                            {{"key", type.map_key()}, {"value", type.map_value()}}, entry, &column);
    return array;
  }
};

// Without the comments that Java alone allows in it.
Json OwnSchema(const std::string& text, const FileSchema& schema) {
  const auto is_same = [](const Field& left, const Field& right) {
    return left.name == right.name && left.type == right.type;
  };
  if (!std::ranges::equal(
          ColumnsOf(*ParseSchema(text, kTableSubject), Typing::kTable, kTableSubject),
          schema.columns, is_same)) {
    throw Error(ErrorCode::kColumnMismatch,
                fmt::format("the columns of {} are not those of its Avro schema", schema.table));
  }
  return Json::parse(text, nullptr, true, /*ignore_comments=*/true);
}

}  // namespace

std::string WrittenSchema(const FileSchema& schema) {
  const std::optional<std::string> own = FindProperty(schema.properties, kLiteralProperty);
  const Json root =
      schema.ids ? IcebergSchemaMaker::Record("table", schema.columns, schema.ids->row, nullptr)
      : own      ? OwnSchema(*own, schema)
                 : HiveSchemaMaker().Row(schema);
  return root.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace skep::avro
