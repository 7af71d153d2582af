#include "layout/column_renames.h"

#include <algorithm>
#include <ranges>
#include <span>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/value_text.h"
#include "functions/json.h"
#include "skep/error.h"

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
  std::vector<Field> members;
  members.reserve(node.members.size());
  for (const NamedNode& member : node.members) {
    members.push_back({member.name, TypeOfNode(member)});
  }
  switch (node.type.kind()) {
    case TypeKind::kArray:
      return Type::Array(members[0].type);
    case TypeKind::kMap:
      return Type::Map(members[0].type, members[1].type);
    case TypeKind::kStruct:
      return Type::Struct(std::move(members));
    case TypeKind::kUnion: {
      std::vector<Type> alternatives;
      std::ranges::transform(members | std::views::drop(1), std::back_inserter(alternatives),
                             &Field::type);
      return Type::Union(alternatives);
    }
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
  if (field == node.members.end()) {
    return std::nullopt;
  }
  if (!path.empty()) {
    return ApplyRename(rename, path.subspan(1), *field);
  }
  if (rename.files && !rename.files->contains(node.digest)) {
    return std::nullopt;
  }
  for (NamedNode& dropped : node.members | std::views::filter(named(rename.to))) {
    dropped.name.clear();
  }
  field->name = rename.to;
  return node.digest;
}

[[noreturn]] void RefuseRenamesProperty() {
  throw Error(ErrorCode::kInvalid,
              fmt::format("the table property {} is malformed", kRenamesProperty),
              "Skep keeps the earlier names of renamed columns there. Restore its value, or unset "
              "it if no file has those names.");
}

std::string ReadJsonName(const JsonDocument& document, std::optional<JsonDocument::Node> node) {
  if (!node || !document.IsString(*node)) {
    RefuseRenamesProperty();
  }
  std::string scratch;
  return std::string(document.Unquoted(*node, scratch));
}

std::vector<JsonDocument::Node> ElementsOf(const JsonDocument& document, JsonDocument::Node array) {
  if (!document.IsArray(array)) {
    RefuseRenamesProperty();
  }
  std::vector<JsonDocument::Node> elements;
  document.AppendElements(elements, array);
  return elements;
}

std::vector<std::string> ReadJsonNames(const JsonDocument& document, JsonDocument::Node array) {
  std::vector<std::string> names;
  for (const JsonDocument::Node element : ElementsOf(document, array)) {
    names.push_back(ReadJsonName(document, element));
  }
  return names;
}

std::string AsJsonString(const std::string& text) {
  std::string json;
  AppendJsonString(json, text);
  return json;
}

std::string AsJsonArray(const auto& texts) {
  std::vector<std::string> elements;
  std::ranges::transform(texts, std::back_inserter(elements), AsJsonString);
  return "[" + Join(elements, ",") + "]";
}

}  // namespace

ColumnRenames ReadRenames(const Properties& properties) {
  const auto property = properties.find(kRenamesProperty);
  if (property == properties.end()) {
    return {};
  }
  JsonDocument document;
  if (!document.Parse(property->second)) {
    RefuseRenamesProperty();
  }
  ColumnRenames renames;
  for (const JsonDocument::Node object : ElementsOf(document, JsonDocument::kRoot)) {
    ColumnRename& rename = renames.emplace_back();
    rename.from = ReadJsonName(document, document.Member(object, "from"));
    rename.to = ReadJsonName(document, document.Member(object, "to"));
    if (const auto parent = document.Member(object, "in")) {
      rename.parent = ReadJsonNames(document, *parent);
    }
    if (const auto files = document.Member(object, "files")) {
      const std::vector<std::string> digests = ReadJsonNames(document, *files);
      rename.files.emplace(digests.begin(), digests.end());
    }
  }
  return renames;
}

void WriteRenames(const ColumnRenames& renames, Properties& properties) {
  std::vector<std::string> objects;
  for (const ColumnRename& rename : renames) {
    objects.push_back(
        fmt::format(R"({{{}"from":{},"to":{}{}}})",
                    rename.parent.empty() ? "" : R"("in":)" + AsJsonArray(rename.parent) + ",",
                    AsJsonString(rename.from), AsJsonString(rename.to),
                    rename.files ? R"(,"files":)" + AsJsonArray(*rename.files) : ""));
  }
  properties.erase(std::string(kRenamesProperty));
  if (!objects.empty()) {
    properties.emplace(kRenamesProperty, "[" + Join(objects, ",") + "]");
  }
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
  std::vector<std::optional<std::string>> digests;
  for (const ColumnRename& rename : renames) {
    digests.push_back(ApplyRename(rename, rename.parent, root));
  }
  return digests;
}

std::vector<std::string> FormerNames(const ColumnRenames& renames, FieldPath field) {
  std::vector<std::string> names;
  for (const ColumnRename& rename : renames | std::views::reverse) {
    const std::size_t depth = rename.parent.size();
    if (depth < field.size() && EqualsIgnoreCase(field[depth], rename.to) &&
        std::ranges::equal(rename.parent, std::span(field).first(depth), EqualsIgnoreCase)) {
      field[depth] = rename.from;
      if (depth + 1 == field.size()) {
        names.push_back(rename.from);
      }
    }
  }
  return names;
}

}  // namespace skep
