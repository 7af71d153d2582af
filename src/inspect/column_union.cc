#include "inspect/column_union.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/narrowing.h"
#include "model/table.h"
#include "skep/error.h"

namespace skep {

void ColumnUnion::Add(const std::string& path, const std::vector<Field>& columns) {
  MergeMembers(row_, "", columns, &path, /*by_position=*/false);
}

void ColumnUnion::AddByPosition(const std::string& path, const std::vector<Field>& columns) {
  MergeMembers(row_, "", columns, &path, /*by_position=*/true);
}

void ColumnUnion::FillGaps(const std::vector<Field>& columns) {
  MergeMembers(row_, "", columns, nullptr, /*by_position=*/false);
}

std::vector<Field> ColumnUnion::Columns() const {
  std::vector<Field> columns = TypeOf(row_).children();
  for (Field& column : columns) {
    column.name = ToLower(column.name);
  }
  return columns;
}

// Without a path it only fills gaps.
void ColumnUnion::Merge(Member& into, const std::string& full_name, const Type& type,
                        const std::string* path) {
  if (type == TypeKind::kVoid) {
    return;
  }
  std::optional<Type> both;
  if (into.type == TypeKind::kVoid) {
    both = type;
  } else if (type.IsNested() && type.kind() == into.type.kind()) {
    both = into.type;
  } else if (path == nullptr) {
    return;
  } else if (!type.IsNested() && !into.type.IsNested()) {
    both = WiderStoredType(into.type, type);
  }
  if (!both) {
    throw Error(ErrorCode::kColumnMismatch,
                fmt::format("column {} is {} in {}, and {} in {}", full_name, type.ToString(),
                            *path, into.type_in_file.ToString(), into.path),
                "No type holds both. Choose one with CREATE EXTERNAL TABLE, or keep the files "
                "apart.");
  }
  if (*both != into.type) {
    into.type = *both;
    into.type_in_file = type;
    into.path = path != nullptr ? *path : "";
  }
  if (type.IsNested()) {
    const bool is_map = type.kind() == TypeKind::kMap;
    MergeMembers(into, full_name, (is_map ? type.element() : type).children(), path,
                 /*by_position=*/type.kind() != TypeKind::kStruct);
  }
}

void ColumnUnion::MergeMembers(Member& into, const std::string& full_name,
                               const std::vector<Field>& fields, const std::string* path,
                               bool by_position) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    const std::size_t place =
        by_position
            ? i
            : into.places.try_emplace(ToLower(field.name), into.members.size()).first->second;
    if (place == into.members.size()) {
      into.members.push_back({.name = field.name});
    }
    Member& member = into.members[place];
    const std::string name = into.type.kind() != TypeKind::kStruct ? full_name
                             : full_name.empty()                   ? member.name
                                                                   : full_name + "." + member.name;
    Merge(member, name, field.type, path);
  }
}

Type ColumnUnion::TypeOf(const Member& member) {
  std::vector<Field> fields = Transformed(
      member.members, [](const Member& inner) { return Field{inner.name, TypeOf(inner)}; });
  switch (member.type.kind()) {
    case TypeKind::kVoid:
      return TypeKind::kString;
    case TypeKind::kArray:
      return Type::Array(fields[0].type);
    case TypeKind::kMap:
      return Type::Map(fields[0].type, fields[1].type);
    case TypeKind::kStruct:
      return Type::Struct(std::move(fields));
    case TypeKind::kUnion:
      fields.erase(fields.begin());  // The tag.
      return Type::Union(FieldTypes(fields));
    default:
      return member.type;
  }
}

}  // namespace skep
