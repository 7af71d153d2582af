#include "format/iceberg/schema.h"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::iceberg {
namespace {

std::optional<FieldPlace> FindPlace(const std::vector<Field>& fields, const FieldId& parent,
                                    const FieldPlace& above,
                                    const std::function<bool(const FieldPlace&)>& is_wanted) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    FieldPlace place{above.path, (above.name.empty() ? "" : above.name + ".") + fields[i].name,
                     fields[i].type, &parent.members[i]};
    place.path.push_back(i);
    if (is_wanted(place)) {
      return place;
    }
    if (place.type.kind() == TypeKind::kStruct) {
      if (auto inner = FindPlace(place.type.children(), *place.ids, place, is_wanted)) {
        return inner;
      }
    }
  }
  return std::nullopt;
}

// The same kind of nested type, with other members.
Type WithMembers(const Type& type, std::vector<Field> members) {
  if (type.kind() == TypeKind::kStruct) {
    return Type::Struct(std::move(members));
  }
  const std::vector<Field>& entry = members[0].type.children();
  return type.kind() == TypeKind::kMap ? Type::Map(entry[0].type, entry[1].type)
                                       : Type::Array(members[0].type);
}

void RefuseTwins(const Type& type, const std::string& table) {
  std::map<std::string, std::string> names;
  for (const Field& field : type.children()) {
    if (const auto [first, is_new] = names.emplace(ToLower(field.name), field.name); !is_new) {
      throw Error(ErrorCode::kDuplicateColumn,
                  fmt::format("{} has {} and {}, whose names are the same to HiveQL", table,
                              QuoteName(first->second), QuoteName(field.name)),
                  "Rename one of them with the engine that made the table.");
    }
    RefuseTwins(field.type, table);
  }
}

void NumberMembers(const Type& type, FieldId& ids, int& last_id) {
  const bool is_map = type.kind() == TypeKind::kMap;
  ids.members.resize(type.children().size());
  for (FieldId& member : ids.members) {
    member.id = is_map ? kNoFieldId : ++last_id;
  }
  for (std::size_t i = 0; i < ids.members.size(); ++i) {
    NumberMembers(type.children()[i].type, ids.members[i], last_id);
  }
  if (is_map) {
    ids.members[0].members[0].required = true;
  }
}

std::vector<MappedName> MapMembers(const Type& type, const FieldId& ids) {
  if (type.kind() == TypeKind::kMap) {
    return MapMembers(Type::Struct({{"key", type.map_key()}, {"value", type.map_value()}}),
                      ids.members[0]);
  }
  std::vector<MappedName> mapping;
  for (std::size_t i = 0; i < type.children().size(); ++i) {
    const Field& field = type.children()[i];
    mapping.push_back({ids.members[i].id,
                       {type.kind() == TypeKind::kArray ? "element" : field.name},
                       MapMembers(field.type, ids.members[i])});
  }
  return mapping;
}

}  // namespace

std::optional<FieldPlace> FindById(const Schema& schema, int id) {
  return FindPlace(schema.columns, schema.row, {},
                   [&](const FieldPlace& place) { return place.ids->id == id; });
}

std::optional<FieldPlace> FindByName(const Schema& schema, std::string_view name) {
  return FindPlace(schema.columns, schema.row, {},
                   [&](const FieldPlace& place) { return EqualsIgnoreCase(place.name, name); });
}

bool HoldsTextForms(const FieldId& ids) {
  return ids.kind == FieldId::Kind::kUuid || ids.kind == FieldId::Kind::kTime ||
         std::ranges::any_of(ids.members, HoldsTextForms);
}

Type ShownType(const Type& type, const FieldId& ids) {
  if (!type.IsNested()) {
    return HoldsTextForms(ids) ? TypeKind::kString : type;
  }
  std::vector<Field> members = type.children();
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i].name = ToLower(members[i].name);
    members[i].type = ShownType(members[i].type, ids.members[i]);
  }
  return WithMembers(type, std::move(members));
}

std::vector<Field> ShownColumns(const Schema& schema, const std::string& table) {
  if (!schema.unreadable.empty()) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("Skep cannot read {}, whose {}", table, schema.unreadable));
  }
  const Type row = Type::Struct(schema.columns);
  RefuseTwins(row, table);
  return ShownType(row, schema.row).children();
}

Type StorableType(const Field& column) {
  const Type& type = column.type;
  switch (type.kind()) {
    case TypeKind::kTinyInt:
    case TypeKind::kSmallInt:
      return TypeKind::kInt;
    case TypeKind::kChar:
    case TypeKind::kVarchar:
      return TypeKind::kString;
    case TypeKind::kVoid:
    case TypeKind::kUnion:
    case TypeKind::kIntervalDayTime:
    case TypeKind::kIntervalYearMonth:
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("Iceberg has no type for the {} of column {}",
                              ToUpper(type.ToString()), column.name),
                  "Cast it to another type.");
    default:
      break;
  }
  std::vector<Field> members = type.children();
  for (Field& member : members) {
    member.type = StorableType({column.name, member.type});
  }
  return type.IsNested() ? WithMembers(type, std::move(members)) : type;
}

FieldId NewIds(const Type& type, int& last_id) {
  FieldId ids{.id = ++last_id};
  NumberMembers(type, ids, last_id);
  return ids;
}

Schema NewSchema(const std::vector<Field>& columns, int& last_id) {
  Schema schema{.columns = columns};
  for (Field& column : schema.columns) {
    column.type = StorableType(column);
  }
  NumberMembers(Type::Struct(schema.columns), schema.row, last_id);
  return schema;
}

std::vector<MappedName> MappingOf(const Schema& schema) {
  return MapMembers(Type::Struct(schema.columns), schema.row);
}

}  // namespace skep::iceberg
