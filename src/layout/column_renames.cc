#include "layout/column_renames.h"

#include <algorithm>
#include <ranges>
#include <span>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "functions/json.h"
#include "skep/error.h"
#include "types/value_text.h"

namespace skep {
namespace {

// A file's columns as a tree that can be edited.
struct NamedNode {
  std::string name;
  Type type;           // With the file's own names.
  std::string digest;  // Of a struct.
  std::vector<NamedNode> members;
};

// FNV-1a. Digests are stored, so this must never change.
std::string DigestOfNames(const std::vector<Field>& fields) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const Field& field : fields) {
    for (const char byte : ToLower(field.name) + '\0') {
      hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    }
  }
  return fmt::format("{:016x}", hash);
}

NamedNode MakeNamedNode(const std::string& name, const Type& type) {
  NamedNode node{name, type};
  if (type.kind() == TypeKind::kStruct) {
    node.digest = DigestOfNames(type.children());
  }
  // A map's entries are structs, but their two names are not the user's.
  for (const Field& member : (type.kind() == TypeKind::kMap ? type.element() : type).children()) {
    node.members.push_back(MakeNamedNode(member.name, member.type));
  }
  return node;
}

Type TypeOfNode(const NamedNode& node) {
  std::vector<Field> members = Transformed(
      node.members, [](const NamedNode& member) { return Field{member.name, TypeOfNode(member)}; });
  switch (node.type.kind()) {
    case TypeKind::kArray:
      return Type::Array(members[0].type);
    case TypeKind::kMap:
      return Type::Map(members[0].type, members[1].type);
    case TypeKind::kStruct:
      return Type::Struct(std::move(members));
    case TypeKind::kUnion:
      return Type::Union(Transformed(std::span(members).subspan(1), &Field::type));
    default:
      return node.type;
  }
}

// `path` is what is left of the way to the field's parent. Returns that struct's digest, if the
// rename applied.
std::optional<std::string> ApplyRename(const ColumnRename& rename,
                                       std::span<const std::string> path, NamedNode& node) {
  if (node.type.kind() != TypeKind::kStruct) {
    std::optional<std::string> digest;
    for (NamedNode& member : node.members) {
      if (std::optional<std::string> found = ApplyRename(rename, path, member)) {
        digest = std::move(found);
      }
    }
    return digest;
  }
  const auto named = [](const std::string& name) {
    return [&name](const NamedNode& member) { return EqualsIgnoreCase(member.name, name); };
  };
  const auto field =
      std::ranges::find_if(node.members, named(path.empty() ? rename.from : path[0]));
  const bool has_field = field != node.members.end();
  if (!path.empty()) {
    return has_field ? ApplyRename(rename, path.subspan(1), *field) : std::nullopt;
  }
  if (rename.files ? !rename.files->contains(node.digest) : !has_field) {
    return std::nullopt;
  }
  const bool has_new_name = std::ranges::any_of(node.members, named(rename.to));
  if (has_new_name ? !rename.replaces : !has_field) {
    return std::nullopt;
  }
  for (NamedNode& replaced : node.members | std::views::filter(named(rename.to))) {
    replaced.name.clear();
  }
  if (has_field) {
    field->name = rename.to;
  }
  return node.digest;
}

// A table property whose value is JSON. Every method throws if it has not the form asked for.
class JsonProperty {
 public:
  using Node = JsonDocument::Node;

  // One that is not set is an empty array.
  JsonProperty(const Properties& properties, std::string_view key)
      : key_(key), text_(FindProperty(properties, key).value_or("[]")) {
    Require(document_.Parse(text_));
  }

  std::optional<Node> Member(Node object, std::string_view name) {
    return document_.Member(object, name);
  }

  std::vector<Node> Elements(Node array) const {
    Require(document_.IsArray(array));
    std::vector<Node> elements;
    document_.AppendElements(elements, array);
    return elements;
  }

  std::string Name(std::optional<Node> node) const {
    Require(node && document_.IsString(*node));
    std::string scratch;
    return std::string(document_.Unquoted(*node, scratch));
  }

  std::vector<std::string> Names(Node array) const {
    return Transformed(Elements(array), [&](Node element) { return Name(element); });
  }

  bool Flag(std::optional<Node> node) const {
    const std::string_view text = node ? document_.Source(*node) : "false";
    Require(text == "true" || text == "false");
    return text == "true";
  }

 private:
  void Require(bool well_formed) const {
    if (!well_formed) {
      throw Error(ErrorCode::kInvalid, fmt::format("the table property {} is malformed", key_),
                  "Skep keeps the earlier names of columns there. Restore its value, or unset it "
                  "if no file has those names.");
    }
  }

  std::string_view key_;
  std::string text_;
  JsonDocument document_;
};

void WriteJsonProperty(std::string_view key, const std::vector<std::string>& elements,
                       Properties& properties) {
  properties.erase(std::string(key));
  if (!elements.empty()) {
    properties.emplace(key, "[" + Join(elements, ",") + "]");
  }
}

std::string AsJsonString(const std::string& text) {
  std::string json;
  AppendJsonString(json, text);
  return json;
}

template <typename Texts>
std::string AsJsonArray(const Texts& texts) {
  return "[" + Join(Transformed(texts, AsJsonString), ",") + "]";
}

}  // namespace

ColumnRenames ReadRenames(const Properties& properties) {
  JsonProperty json(properties, kRenamesProperty);
  ColumnRenames renames;
  for (const JsonDocument::Node object : json.Elements(JsonDocument::kRoot)) {
    ColumnRename& rename = renames.emplace_back();
    rename.from = json.Name(json.Member(object, "from"));
    rename.to = json.Name(json.Member(object, "to"));
    rename.replaces = json.Flag(json.Member(object, "replaces"));
    if (const auto parent = json.Member(object, "in")) {
      rename.parent = json.Names(*parent);
    }
    if (const auto files = json.Member(object, "files")) {
      const std::vector<std::string> digests = json.Names(*files);
      rename.files.emplace(digests.begin(), digests.end());
    }
  }
  return renames;
}

void WriteRenames(const ColumnRenames& renames, Properties& properties) {
  std::vector<std::string> objects;
  for (const ColumnRename& rename : renames) {
    objects.push_back(
        fmt::format(R"({{{}"from":{},"to":{}{}{}}})",
                    rename.parent.empty() ? "" : R"("in":)" + AsJsonArray(rename.parent) + ",",
                    AsJsonString(rename.from), AsJsonString(rename.to),
                    rename.replaces ? R"(,"replaces":true)" : "",
                    rename.files ? R"(,"files":)" + AsJsonArray(*rename.files) : ""));
  }
  WriteJsonProperty(kRenamesProperty, objects, properties);
}

std::set<FieldPath> ReadDropped(const Properties& properties) {
  const JsonProperty json(properties, kDroppedProperty);
  std::set<FieldPath> dropped;
  for (const JsonDocument::Node path : json.Elements(JsonDocument::kRoot)) {
    dropped.insert(json.Names(path));
  }
  return dropped;
}

void WriteDropped(const std::set<FieldPath>& dropped, Properties& properties) {
  WriteJsonProperty(kDroppedProperty, Transformed(dropped, AsJsonArray<FieldPath>), properties);
}

std::vector<Field> WithCurrentNames(const ColumnRenames& renames, std::vector<Field> stored) {
  if (renames.empty()) {
    return stored;
  }
  NamedNode root = MakeNamedNode("", Type::Struct(std::move(stored)));
  for (const ColumnRename& rename : renames) {
    ApplyRename(rename, rename.parent, root);
  }
  return TypeOfNode(root).children();
}

std::vector<std::optional<std::string>> DigestsOfFile(const ColumnRenames& renames,
                                                      const std::vector<Field>& stored) {
  NamedNode root = MakeNamedNode("", Type::Struct(stored));
  return Transformed(renames, [&](const ColumnRename& rename) {
    return ApplyRename(rename, rename.parent, root);
  });
}

std::vector<std::string> NamesByRank(const ColumnRenames& renames, FieldPath field) {
  std::vector<const ColumnRename*> own;  // The newest first.
  for (const ColumnRename& rename : renames | std::views::reverse) {
    const std::size_t depth = rename.parent.size();
    if (depth < field.size() && EqualsIgnoreCase(field[depth], rename.to) &&
        std::ranges::equal(rename.parent, std::span(field).first(depth), EqualsIgnoreCase)) {
      field[depth] = rename.from;
      if (depth + 1 == field.size()) {
        own.push_back(&rename);
      }
    }
  }
  std::vector<std::string> names{field.back()};
  for (const ColumnRename* rename : own | std::views::reverse) {
    names.insert(rename->replaces ? names.begin() : names.end(), rename->to);
  }
  return names;
}

}  // namespace skep
