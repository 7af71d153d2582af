// An Iceberg schema, in Hive's types.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/field_ids.h"
#include "skep/type.h"
#include "skep/value.h"

namespace skep::iceberg {

// Names keep their case, and types are those that files hold: see FieldId::Kind.
struct Schema {
  int id = 0;
  std::vector<Field> columns;
  FieldId row;
  std::vector<int> identifier_ids;
  std::map<int, Value> initial_defaults;  // By id: the value in files that predate the field.
  // Such as "column v has the type variant". That field is VOID, and the schema cannot be used.
  std::string unreadable;
  std::string json;  // As it was read, with what Skep does not know. Empty for a new one.
};

// A field that lies in no array or map. It points into its schema.
struct FieldPlace {
  std::vector<std::size_t> path;  // The column, and then the fields of structs.
  std::string name;               // Such as "address.city".
  Type type;
  const FieldId* ids = nullptr;
};

std::optional<FieldPlace> FindById(const Schema& schema, int id);
// In any case, with dots between the names of fields.
std::optional<FieldPlace> FindByName(const Schema& schema, std::string_view name);

// Whether it has a uuid or a time anywhere, which queries see as text.
bool HoldsTextForms(const FieldId& ids);
// The type that queries see, with names in lower case.
Type ShownType(const Type& type, const FieldId& ids);
// Throws if the schema is unreadable, or has names that differ only in case.
std::vector<Field> ShownColumns(const Schema& schema, const std::string& table);

// The type in which Iceberg holds the values of a column. Throws if it has none.
Type StorableType(const Field& column);
// Numbers a new field and its members, going on from `last_id`.
FieldId NewIds(const Type& type, int& last_id);
// With the ids that Iceberg's own library would give: the columns' first.
Schema NewSchema(const std::vector<Field>& columns, int& last_id);

// Has files without ids read by the schema's names.
std::vector<MappedName> MappingOf(const Schema& schema);

}  // namespace skep::iceberg
