#include "format/avro/schema.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "base/transformed.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep::avro {
namespace {

using Json = nlohmann::json;
using Kind = Schema::Kind;

constexpr int kDeepestSchema = 200;
// Named types can be reused, so a short text can stand for a vast tree.
constexpr std::int64_t kMostSchemaNodes = 1'000'000;

// In the order of Schema::Kind.
constexpr auto kKindNames =
    std::to_array<std::string_view>({"null", "boolean", "int", "long", "float", "double", "bytes",
                                     "string", "record", "enum", "array", "map", "", "fixed"});

class SchemaParser {
 public:
  explicit SchemaParser(const std::string& subject) : subject_(subject) {}

  SchemaPtr Parse(const Json& node, const std::string& space, int depth) {
    Count(1, depth);
    if (node.is_string()) {
      return Named(node, space, depth);
    }
    Schema schema;
    if (node.is_array()) {
      schema.kind = Kind::kUnion;
      for (const Json& branch : node) {
        schema.members.push_back(Parse(branch, space, depth + 1));
        if (schema.members.back()->kind == Kind::kUnion) {
          throw Error(ErrorCode::kInvalid, subject_ + " has a union directly inside another");
        }
      }
      return std::make_shared<const Schema>(std::move(schema));
    }
    const Json& type = node.at("type");
    const std::optional<Kind> kind = type.is_string() ? KindOf(type) : std::nullopt;
    if (!kind) {
      return Parse(type, space, depth + 1);
    }
    schema.kind = *kind;
    schema.logical = TextOr(node, "logicalType");
    schema.precision = NumberOr(node, "precision", 0);
    schema.scale = NumberOr(node, "scale", 0);
    schema.size =
        *kind == Kind::kFixed ? NumberOr(node, "size", -1) : NumberOr(node, "maxLength", 0);
    if (*kind == Kind::kArray || *kind == Kind::kMap) {
      schema.members = {Parse(node.at(*kind == Kind::kMap ? "values" : "items"), space, depth + 1)};
      schema.key_id = NumberOr(node, "key-id", kNoFieldId);
      schema.member_id =
          NumberOr(node, *kind == Kind::kMap ? "value-id" : "element-id", kNoFieldId);
    } else if (*kind >= Kind::kRecord) {
      return Define(node, std::move(schema), space, depth);
    }
    return std::make_shared<const Schema>(std::move(schema));
  }

 private:
  struct Definition {
    SchemaPtr schema;  // Null while its fields are being parsed.
    std::int64_t nodes = 0;
    int height = 0;
  };

  static std::optional<Kind> KindOf(const std::string& name) {
    const auto* found = std::ranges::find(kKindNames, name == "error" ? "record" : name);
    return found == kKindNames.end() || name.empty()
               ? std::nullopt
               : std::optional(static_cast<Kind>(found - kKindNames.begin()));
  }

  static std::string TextOr(const Json& node, const char* key) {
    const auto found = node.find(key);
    return found != node.end() && found->is_string() ? found->get<std::string>() : "";
  }

  // Hive takes a number in quotes too.
  static int NumberOr(const Json& node, const char* key, int otherwise) {
    const auto found = node.find(key);
    if (found == node.end()) {
      return otherwise;
    }
    const std::int64_t number = found->is_number_integer()
                                    ? found->get<std::int64_t>()
                                    : ParseInt64(TextOr(node, key)).value_or(otherwise);
    return static_cast<int>(std::clamp<std::int64_t>(number, -1, INT32_MAX));
  }

  static std::string FullName(const std::string& name, const std::string& space) {
    return name.find('.') != std::string::npos || space.empty() ? name : space + "." + name;
  }

  void Count(std::int64_t nodes, int depth) {
    nodes_ += nodes;
    deepest_ = std::max(deepest_, depth);
    if (depth > kDeepestSchema || nodes_ > kMostSchemaNodes) {
      throw Error(ErrorCode::kLimitExceeded, subject_ + " is too large, or nested too deeply");
    }
  }

  SchemaPtr Named(const std::string& name, const std::string& space, int depth) {
    if (const std::optional<Kind> kind = KindOf(name); kind && *kind < Kind::kRecord) {
      return std::make_shared<const Schema>(*kind);
    }
    auto found = defined_.find(FullName(name, space));
    found = found != defined_.end() ? found : defined_.find(name);
    if (found == defined_.end()) {
      throw Error(ErrorCode::kInvalid, fmt::format("{} has the unknown type '{}'", subject_, name));
    }
    if (!found->second.schema) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("{} has the recursive type '{}', which Hive's types cannot express",
                              subject_, name));
    }
    Count(found->second.nodes, depth + found->second.height);
    return found->second.schema;
  }

  SchemaPtr Define(const Json& node, Schema schema, const std::string& outer_space, int depth) {
    const std::string name = FullName(
        node.at("name"), node.contains("namespace") ? TextOr(node, "namespace") : outer_space);
    const std::size_t dot = name.rfind('.');
    const std::string space = dot == std::string::npos ? "" : name.substr(0, dot);
    schema.name = name.substr(dot + 1);
    defined_[name] = {};
    const std::int64_t nodes_before = nodes_;
    const int deepest_before = std::exchange(deepest_, depth);
    if (schema.kind == Kind::kEnum) {
      node.at("symbols").get_to(schema.symbols);
    } else if (schema.kind == Kind::kRecord) {
      for (const Json& field : node.at("fields").get_ref<const Json::array_t&>()) {
        schema.fields.push_back(
            {field.at("name"), Parse(field.at("type"), space, depth + 1), TextOr(field, "doc"),
             field.value("aliases", std::vector<std::string>()),
             field.contains("default") ? std::optional(field["default"].dump()) : std::nullopt,
             NumberOr(field, "field-id", kNoFieldId), TextOr(field, "iceberg-field-name")});
      }
    } else if (schema.size < 0) {
      throw Error(ErrorCode::kInvalid, subject_ + " has a fixed type without a valid size");
    }
    const Definition definition{std::make_shared<const Schema>(std::move(schema)),
                                nodes_ - nodes_before, deepest_ - depth};
    deepest_ = std::max(deepest_, deepest_before);
    return (defined_[name] = definition).schema;
  }

  const std::string& subject_;
  std::map<std::string, Definition> defined_;
  std::int64_t nodes_ = 0;
  int deepest_ = 0;
};

}  // namespace

SchemaPtr ParseSchema(std::string_view json, const std::string& subject) {
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*node*/) {
    return depth <= 4 * kDeepestSchema
               ? true
               : throw Error(ErrorCode::kLimitExceeded, subject + " is nested too deeply");
  };
  try {
    // Java's parser allows comments, and people's .avsc files have them.
    const Json root = Json::parse(json, limit_depth, true, /*ignore_comments=*/true);
    return SchemaParser(subject).Parse(root, "", 0);
  } catch (const Json::parse_error&) {
    throw Error(ErrorCode::kInvalid, subject + " is not JSON");
  } catch (const Json::exception& failure) {
    const std::string_view cause = failure.what();
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} is malformed: {}", subject, cause.substr(cause.find(' ') + 1)));
  }
}

std::vector<const Schema*> BranchesWithValues(const Schema& type) {
  std::vector<const Schema*> branches;
  if (type.kind == Kind::kUnion) {
    branches = Transformed(type.members, [](const SchemaPtr& branch) { return branch.get(); });
  } else {
    branches = {&type};
  }
  std::erase_if(branches, [](const Schema* branch) { return branch->kind == Kind::kNull; });
  return branches;
}

std::string ValidName(std::string_view name) {
  std::string valid = !name.empty() && IsDigit(name[0]) ? "_" : "";
  while (!name.empty()) {
    const std::string_view character = TakeCharacter(name);
    if (character.size() == 1 && IsWordCharacter(character[0])) {
      valid += character;
    } else {
      valid += fmt::format("_x{:X}", CodePointOf(character).value_or(0));
    }
  }
  return valid;
}

}  // namespace skep::avro
