#include "format/field_ids.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "skep/error.h"

namespace skep {
namespace {

bool HasAnyId(const FieldId& field) {
  return field.id != kNoFieldId || std::ranges::any_of(field.members, HasAnyId);
}

// An exact match comes before one in another case.
const MappedName* FindMapped(const std::vector<MappedName>& mapping, const std::string& name) {
  const MappedName* found = nullptr;
  for (const MappedName& mapped : mapping) {
    for (const std::string& known : mapped.names) {
      if (known == name) {
        return &mapped;
      }
      found = EqualsIgnoreCase(known, name) ? &mapped : found;
    }
  }
  return found;
}

FieldId MapNames(const Type& type, const MappedName* mapped) {
  FieldId ids{.id = mapped != nullptr ? mapped->id : kNoFieldId};
  const auto member = [&](const Type& member_type, const std::string& name) {
    return MapNames(member_type, mapped != nullptr ? FindMapped(mapped->members, name) : nullptr);
  };
  if (type.kind() == TypeKind::kMap) {
    ids.members = {{.members = {member(type.map_key(), "key"), member(type.map_value(), "value")}}};
    return ids;
  }
  for (const Field& field : type.children()) {
    ids.members.push_back(
        member(field.type, type.kind() == TypeKind::kArray ? "element" : field.name));
  }
  return ids;
}

// Where the two types are of different kinds, it is for the reader to refuse.
Type RenameMembers(const Type& stored, const FieldId& stored_ids, const Type& declared,
                   const FieldId& declared_ids) {
  if (stored.kind() != declared.kind() || !stored.IsNested()) {
    return stored;
  }
  if (stored.kind() == TypeKind::kArray) {
    return Type::Array(RenameMembers(stored.element(), stored_ids.members.at(0), declared.element(),
                                     declared_ids.members.at(0)));
  }
  if (stored.kind() == TypeKind::kMap) {
    const auto part = [&](std::size_t i) {
      return RenameMembers(
          stored.element().children()[i].type, stored_ids.members.at(0).members.at(i),
          declared.element().children()[i].type, declared_ids.members.at(0).members.at(i));
    };
    return Type::Map(part(0), part(1));
  }
  std::map<int, std::size_t> places;
  for (const FieldId& member : declared_ids.members) {
    places.emplace(member.id, places.size());
  }
  std::vector<Field> fields = stored.children();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto place = places.find(stored_ids.members.at(i).id);
    if (place == places.end()) {
      fields[i].name.clear();
      continue;
    }
    const Field& match = declared.children()[place->second];
    fields[i] = {match.name, RenameMembers(fields[i].type, stored_ids.members[i], match.type,
                                           declared_ids.members[place->second])};
  }
  return Type::Struct(std::move(fields));
}

}  // namespace

FieldId IdsOfFile(const StoredFields& file, const FieldIds& table, const std::string& path) {
  if (HasAnyId(file.row)) {
    return file.row;
  }
  if (!table.name_mapping) {
    throw Error(ErrorCode::kCorruptFile,
                path + " has no field ids, and its Iceberg table has no name mapping",
                "Set the table's property schema.name-mapping.default.");
  }
  const MappedName row{.members = *table.name_mapping};
  return MapNames(Type::Struct(file.columns), &row);
}

std::vector<Field> NamedByIds(const StoredFields& file, const std::vector<Field>& declared,
                              const FieldIds& table, const std::string& path) {
  return RenameMembers(Type::Struct(file.columns), IdsOfFile(file, table, path),
                       Type::Struct(declared), table.row)
      .children();
}

}  // namespace skep
