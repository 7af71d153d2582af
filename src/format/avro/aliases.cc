#include "format/avro/aliases.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "format/avro/avro_format.h"
#include "format/avro/hive_types.h"

namespace skep::avro {
namespace {

Type RenameAliases(const Type& stored, const Schema& type) {
  const std::vector<const Schema*> branches = BranchesWithValues(type);
  if (branches.size() != 1) {
    return stored;
  }
  const Schema& own = *branches[0];
  if (stored.kind() == TypeKind::kArray && own.kind == Schema::Kind::kArray) {
    return Type::Array(RenameAliases(stored.element(), *own.members[0]));
  }
  if (stored.kind() == TypeKind::kMap && own.kind == Schema::Kind::kMap) {
    return Type::Map(stored.map_key(), RenameAliases(stored.map_value(), *own.members[0]));
  }
  if (stored.kind() != TypeKind::kStruct) {
    return stored;
  }
  std::vector<Field> fields = stored.children();
  for (const RecordField& field : own.fields) {
    const std::size_t place = FindField(fields, field.name).value_or(FindAlias(fields, own, field));
    if (place < fields.size()) {
      fields[place] = {field.name, RenameAliases(fields[place].type, *field.type)};
    }
  }
  return Type::Struct(std::move(fields));
}

}  // namespace

const RecordField* FindRecordField(const Schema* record, const std::string& name) {
  if (record == nullptr) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(
      record->fields, [&](const RecordField& field) { return EqualsIgnoreCase(field.name, name); });
  return found == record->fields.end() ? nullptr : &*found;
}

std::size_t FindAlias(const std::vector<Field>& stored, const Schema& record,
                      const RecordField& field) {
  std::size_t place = stored.size();
  for (const std::string& alias : field.aliases) {
    if (FindRecordField(&record, alias) == nullptr) {
      place = std::min(place, FindField(stored, alias).value_or(place));
    }
  }
  return place;
}

std::vector<Field> WithoutAliases(const FileSchema& schema, std::vector<Field> stored) {
  const std::optional<std::string> text = FindProperty(schema.properties, kLiteralProperty);
  if (!text) {
    return stored;
  }
  return RenameAliases(Type::Struct(std::move(stored)), *ParseSchema(*text, kTableSubject))
      .children();
}

}  // namespace skep::avro
