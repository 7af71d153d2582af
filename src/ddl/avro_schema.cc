#include "ddl/avro_schema.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "functions/json.h"
#include "skep/error.h"

namespace skep {
namespace {

Error BadAvroSchema(std::string_view cause) {
  return {ErrorCode::kInvalid, fmt::format("the table's Avro schema {}", cause)};
}

class AvroTypes {
 public:
  using Node = JsonDocument::Node;

  explicit AvroTypes(std::string_view text) {
    if (!json_.Parse(text)) {
      throw BadAvroSchema("is not JSON");
    }
  }

  Type TypeOf(Node node) {
    if (json_.IsArray(node)) {
      return UnionOf(node);
    }
    if (!json_.IsObject(node)) {
      return Named(TextOf(node));
    }
    const Type type = Described(node);
    if (const auto name = json_.Member(node, "name")) {
      defined_[WithoutNamespace(TextOf(*name))] = type;
    }
    return type;
  }

 private:
  static std::string WithoutNamespace(const std::string& name) {
    return name.substr(name.rfind('.') + 1);
  }

  Type Named(const std::string& name) const {
    const auto found = defined_.find(WithoutNamespace(name));
    if (found == defined_.end()) {
      throw BadAvroSchema(fmt::format("has the unknown or recursive type '{}'", name));
    }
    return found->second;
  }

  Type Described(Node node) {
    const std::string logical = TextOf(node, "logicalType");
    const auto number = [&](std::string_view key) {
      return static_cast<int>(std::clamp<std::int64_t>(ParseInt64(TextOf(node, key)).value_or(0),
                                                       -1, Type::kMaxVarcharLength + 1));
    };
    if (logical == "decimal") {
      return Type::Decimal(number("precision"), number("scale"));
    }
    if (logical == "char" || logical == "varchar") {
      return (logical == "char" ? Type::Char : Type::Varchar)(number("maxLength"));
    }
    if (logical == "date" || logical == "timestamp-millis") {
      return logical == "date" ? TypeKind::kDate : TypeKind::kTimestamp;
    }
    const std::string kind = TextOf(node, "type");
    if (kind == "array") {
      return Type::Array(TypeOf(Required(node, "items")));
    }
    if (kind == "map") {
      return Type::Map(TypeKind::kString, TypeOf(Required(node, "values")));
    }
    return kind == "record" ? RecordOf(Required(node, "fields")) : TypeOf(Required(node, "type"));
  }

  Type RecordOf(Node list) {
    std::vector<Field> fields;
    for (const Node field : Elements(list)) {
      fields.push_back({ToLower(TextOf(Required(field, "name"))), TypeOf(Required(field, "type")),
                        TextOf(field, "doc")});
    }
    return Type::Struct(std::move(fields));
  }

  // Any column can be NULL, so that is no alternative of its own.
  Type UnionOf(Node list) {
    std::vector<Type> alternatives;
    for (const Node node : Elements(list)) {
      if (Type type = TypeOf(node); type != TypeKind::kVoid) {
        alternatives.push_back(std::move(type));
      }
    }
    if (alternatives.size() > 1) {
      return Type::Union(alternatives);
    }
    return alternatives.empty() ? Type() : alternatives[0];
  }

  std::vector<Node> Elements(Node list) const {
    std::vector<Node> nodes;
    if (json_.IsArray(list)) {
      json_.AppendElements(nodes, list);
    }
    return nodes;
  }

  Node Required(Node node, std::string_view key) {
    if (const auto member = json_.Member(node, key)) {
      return *member;
    }
    throw BadAvroSchema(fmt::format("lacks a \"{}\"", key));
  }

  std::string TextOf(Node node) const {
    std::string text;
    json_.AppendText(text, node);
    return text;
  }

  std::string TextOf(Node node, std::string_view key) {
    const auto member = json_.Member(node, key);
    return member ? TextOf(*member) : "";
  }

  JsonDocument json_;
  std::map<std::string, Type> defined_ = {
      {"null", TypeKind::kVoid},     {"boolean", TypeKind::kBoolean}, {"int", TypeKind::kInt},
      {"long", TypeKind::kBigInt},   {"float", TypeKind::kFloat},     {"double", TypeKind::kDouble},
      {"string", TypeKind::kString}, {"enum", TypeKind::kString},     {"bytes", TypeKind::kBinary},
      {"fixed", TypeKind::kBinary}};
};

std::optional<std::string> AvroSchemaText(FileSystem& fs, const Table& table) {
  Properties properties = table.properties;
  properties.insert(table.storage.serde_properties.begin(), table.storage.serde_properties.end());
  if (auto literal = FindProperty(properties, "avro.schema.literal");
      literal.value_or("none") != "none") {
    return literal;
  }
  const std::string url = FindProperty(properties, "avro.schema.url").value_or("none");
  if (url == "none") {
    return std::nullopt;
  }
  constexpr std::int64_t kLargestSchema = 16 << 20;
  return ReadStart(*fs.Open(ResolveLocation(url)), kLargestSchema);
}

}  // namespace

void TakeAvroColumns(FileSystem& fs, Table& table) {
  if (!table.storage.serde.ends_with(".AvroSerDe")) {
    return;
  }
  if (const std::optional<std::string> text = AvroSchemaText(fs, table)) {
    const Type row = AvroTypes(*text).TypeOf(JsonDocument::kRoot);
    if (row.kind() != TypeKind::kStruct) {
      throw BadAvroSchema("is not a record");
    }
    table.storage.columns = row.children();
  }
}

}  // namespace skep
