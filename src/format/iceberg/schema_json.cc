#include "format/iceberg/schema_json.h"

#include <array>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/iceberg/single_values.h"
#include "functions/cast.h"
#include "skep/error.h"

namespace skep::iceberg {
namespace {

constexpr auto kPlainTypes = std::to_array<std::pair<std::string_view, TypeKind>>({
    {"boolean", TypeKind::kBoolean},
    {"int", TypeKind::kInt},
    {"long", TypeKind::kBigInt},
    {"float", TypeKind::kFloat},
    {"double", TypeKind::kDouble},
    {"date", TypeKind::kDate},
    {"timestamp", TypeKind::kTimestamp},
    {"timestamptz", TypeKind::kTimestampLocalTz},
    {"string", TypeKind::kString},
    {"binary", TypeKind::kBinary},
});

// VOID if Skep has none for it.
Type PrimitiveNamed(const std::string& name, FieldId& ids) {
  constexpr int kUuidSize = 16;
  for (const auto& [known, kind] : kPlainTypes) {
    if (name == known) {
      return kind;
    }
  }
  if (name == "time") {
    ids.kind = FieldId::Kind::kTime;
    return TypeKind::kBigInt;
  }
  const std::size_t open = std::min(name.find_first_of("(["), name.size());
  const auto numbers =
      Transformed(Split(name.substr(open, name.size() - open - 1), ','), [](std::string_view part) {
        const auto number = ParseInt64(Trim(part.substr(part.find_first_of("([") + 1)));
        return static_cast<int>(std::clamp<std::int64_t>(number.value_or(-1), -1, INT32_MAX));
      });
  if (name == "uuid" || (name.starts_with("fixed[") && numbers.size() == 1 && numbers[0] > 0)) {
    ids.kind = name == "uuid" ? FieldId::Kind::kUuid : FieldId::Kind::kFixed;
    ids.size = name == "uuid" ? kUuidSize : numbers[0];
    return TypeKind::kBinary;
  }
  const bool is_decimal = name.starts_with("decimal(") && numbers.size() == 2 && numbers[0] > 0 &&
                          numbers[0] <= Type::kMaxPrecision && numbers[1] >= 0 &&
                          numbers[1] <= numbers[0];
  return is_decimal ? Type::Decimal(numbers[0], numbers[1]) : Type();
}

std::string FromHex(const std::string& digits) {
  std::string bytes;
  for (std::size_t i = 0; i + 1 < digits.size(); i += 2) {
    bytes += static_cast<char>(std::strtol(digits.substr(i, 2).c_str(), nullptr, 16));
  }
  return bytes;
}

class SchemaReader {
 public:
  Schema Read(const Json& json) && {
    schema_.id = json.value("schema-id", 0);
    schema_.json = json.dump();
    schema_.identifier_ids = json.value("identifier-field-ids", std::vector<int>());
    schema_.columns = ReadFields(json, schema_.row, "");
    return std::move(schema_);
  }

 private:
  std::vector<Field> ReadFields(const Json& json, FieldId& parent, const std::string& column) {
    std::vector<Field> fields;
    for (const Json& field : json.at("fields")) {
      FieldId& ids = parent.members.emplace_back(field.at("id"), field.at("required"));
      const std::string name = field.at("name");
      const Type type = ReadType(field.at("type"), ids, column.empty() ? name : column);
      const Json doc = field.value("doc", Json());
      fields.push_back({name, type, doc.is_string() ? doc.get<std::string>() : ""});
      if (const Json given = field.value("initial-default", Json());
          !given.is_null() && !type.Holds(TypeKind::kVoid)) {
        schema_.initial_defaults[ids.id] = ReadValue(given, type, ids);
      }
    }
    return fields;
  }

  Type ReadType(const Json& json, FieldId& ids, const std::string& column) {
    const std::string name = json.is_string() ? json : json.at("type");
    if (name == "struct" && !json.at("fields").empty()) {
      return Type::Struct(ReadFields(json, ids, column));
    }
    if (name == "list") {
      ids.members = {{json.at("element-id"), json.at("element-required")}};
      return Type::Array(ReadType(json.at("element"), ids.members[0], column));
    }
    if (name == "map") {
      ids.members = {{.members = {{json.at("key-id"), true},
                                  {json.at("value-id"), json.at("value-required")}}}};
      const Type key = ReadType(json.at("key"), ids.members[0].members[0], column);
      return Type::Map(key, ReadType(json.at("value"), ids.members[0].members[1], column));
    }
    Type type = PrimitiveNamed(name, ids);
    if (type == TypeKind::kVoid) {
      schema_.unreadable =
          fmt::format("column {} has the type {}", column, name == "struct" ? "struct<>" : name);
    }
    return type;
  }

  Value ReadValue(const Json& json, const Type& type, const FieldId& ids) const {
    if (json.is_null()) {
      return {};
    }
    if (type.IsNested()) {
      return Value::List(ReadItems(json, type, ids));
    }
    std::string text = json.is_string() ? json.get<std::string>() : json.dump();
    if (HoldsTextForms(ids)) {
      return FromTextForm(text, ids.kind).value_or(Value());
    }
    if (type == TypeKind::kBinary) {
      return Value::String(FromHex(text));
    }
    if (type == TypeKind::kTimestamp || type == TypeKind::kTimestampLocalTz) {
      std::ranges::replace(text, 'T', ' ');
      text.resize(std::min(text.size(), text.find('+', 1)));  // It is always +00:00.
    }
    return CastValue(Value::String(text), TypeKind::kString, type);
  }

  std::vector<Value> ReadItems(const Json& json, const Type& type, const FieldId& ids) const {
    std::vector<Value> items;
    if (type.kind() == TypeKind::kArray) {
      for (const Json& item : json) {
        items.push_back(ReadValue(item, type.element(), ids.members[0]));
      }
    } else if (type.kind() == TypeKind::kMap) {
      const std::vector<FieldId>& entry = ids.members[0].members;
      for (std::size_t i = 0; i < json.at("keys").size(); ++i) {
        items.push_back(
            Value::List({ReadValue(json["keys"].at(i), type.map_key(), entry[0]),
                         ReadValue(json.at("values").at(i), type.map_value(), entry[1])}));
      }
    } else {
      for (const FieldId& member : ids.members) {
        const auto own = schema_.initial_defaults.find(member.id);
        const auto given = json.find(std::to_string(member.id));
        items.push_back(given != json.end()
                            ? ReadValue(*given, type.children()[items.size()].type, member)
                        : own != schema_.initial_defaults.end() ? own->second
                                                                : Value());
      }
    }
    return items;
  }

  Schema schema_;
};

Json TypeToJson(const Type& type, const FieldId& ids) {
  switch (type.kind()) {
    case TypeKind::kStruct: {
      Json fields = Json::array();
      for (const Field& field : type.children()) {
        const FieldId& member = ids.members[fields.size()];
        fields.push_back({{"id", member.id},
                          {"name", field.name},
                          {"required", member.required},
                          {"type", TypeToJson(field.type, member)}});
        if (!field.comment.empty()) {
          fields.back()["doc"] = field.comment;
        }
      }
      return {{"type", "struct"}, {"fields", fields}};
    }
    case TypeKind::kArray:
      return {{"type", "list"},
              {"element-id", ids.members[0].id},
              {"element", TypeToJson(type.element(), ids.members[0])},
              {"element-required", ids.members[0].required}};
    case TypeKind::kMap: {
      const std::vector<FieldId>& entry = ids.members[0].members;
      return {{"type", "map"},
              {"key-id", entry[0].id},
              {"key", TypeToJson(type.map_key(), entry[0])},
              {"value-id", entry[1].id},
              {"value", TypeToJson(type.map_value(), entry[1])},
              {"value-required", entry[1].required}};
    }
    case TypeKind::kDecimal:
      return fmt::format("decimal({}, {})", type.precision(), type.scale());
    default:
      break;
  }
  if (ids.kind != FieldId::Kind::kPlain) {
    return ids.kind == FieldId::Kind::kFixed  ? fmt::format("fixed[{}]", ids.size)
           : ids.kind == FieldId::Kind::kTime ? "time"
                                              : "uuid";
  }
  const auto* found =
      std::ranges::find(kPlainTypes, type.kind(), &std::pair<std::string_view, TypeKind>::second);
  if (found == kPlainTypes.end()) {
    throw Error(ErrorCode::kUnsupported, "one of the table's schemas has a type that Skep lacks");
  }
  return found->first;
}

}  // namespace

Json ParseJson(std::string_view text) {
  constexpr int kDeepest = 400;
  // Counted beforehand, since the library's own callback takes quadratic time on long arrays.
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    i += c == '\\' ? 1 : 0;
    is_quoted ^= c == '"';
    depth += is_quoted ? 0 : int{c == '[' || c == '{'} - int{c == ']' || c == '}'};
    if (depth > kDeepest) {
      throw Json::other_error::create(0, "it is nested too deeply", nullptr);
    }
  }
  return Json::parse(text);
}

std::string TextOf(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Schema SchemaFromJson(const Json& json) {
  return SchemaReader().Read(json);
}

Json ToJson(const Schema& schema) {
  Json json = schema.json.empty() ? TypeToJson(Type::Struct(schema.columns), schema.row)
                                  : Json::parse(schema.json);
  json["schema-id"] = schema.id;
  if (!schema.identifier_ids.empty()) {
    json["identifier-field-ids"] = schema.identifier_ids;
  }
  return json;
}

std::vector<PartitionField> PartitionFieldsFromJson(const Json& json) {
  std::vector<PartitionField> fields;
  for (const Json& field : json) {
    // Version 3 allows transforms of several columns, and defines none.
    const bool has_one_source = field.contains("source-id") || field.at("source-ids").size() == 1;
    fields.push_back(
        {field.contains("source-id") ? field["source-id"] : field["source-ids"].at(0),
         field.value("field-id", kFirstPartitionFieldId + static_cast<int>(fields.size())),
         field.at("name"), ParseTransform(field.at("transform"))});
    if (!has_one_source) {
      fields.back().transform.kind = Transform::Kind::kUnknown;
    }
  }
  return fields;
}

Json ToJson(const std::vector<PartitionField>& fields) {
  return Transformed(fields, [](const PartitionField& field) {
    return Json{{"name", field.name},
                {"transform", field.transform.text},
                {"source-id", field.source_id},
                {"field-id", field.id}};
  });
}

std::vector<MappedName> MappingFromJson(const Json& json) {
  return Transformed(json, [](const Json& field) {
    const Json id = field.value("field-id", Json());
    return MappedName{id.is_null() ? kNoFieldId : id.get<int>(), field.at("names"),
                      MappingFromJson(field.value("fields", Json::array()))};
  });
}

Json ToJson(const std::vector<MappedName>& mapping) {
  return Transformed(mapping, [](const MappedName& mapped) {
    Json field = {{"names", mapped.names}};
    if (mapped.id != kNoFieldId) {
      field["field-id"] = mapped.id;
    }
    if (!mapped.members.empty()) {
      field["fields"] = ToJson(mapped.members);
    }
    return field;
  });
}

}  // namespace skep::iceberg
