// Iceberg's way of matching a file's columns to a table's: by a number that a rename does not
// change.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skep/type.h"

namespace skep {

inline constexpr int kNoFieldId = -1;

// A tree that follows Type::children(). So a map has one member, without an id, which has the key
// and the value.
struct FieldId {
  enum class Kind { kPlain, kUuid, kTime, kFixed };

  int id = kNoFieldId;
  bool required = false;
  std::vector<FieldId> members;
  Kind kind = Kind::kPlain;
  int size = 0;  // Of a fixed.
};

// The id of a field that has one of these names, in a file that has no ids. The members of an array
// are named "element", and those of a map "key" and "value".
struct MappedName {
  int id = kNoFieldId;
  std::vector<std::string> names;
  std::vector<MappedName> members;
};

struct FieldIds {
  FieldId row;  // Its members are the columns.
  std::optional<std::vector<MappedName>> name_mapping;
};

// What a file says of its columns.
struct StoredFields {
  std::vector<Field> columns;  // Only their names and nesting matter.
  FieldId row;
};

// The file's ids. If it has none, those that the name mapping gives; and without one, it throws.
FieldId IdsOfFile(const StoredFields& file, const FieldIds& table, const std::string& path);

// The file's columns, in which each field has the name of the declared one with its id, or else
// none. A reader then matches them by name.
std::vector<Field> NamedByIds(const StoredFields& file, const std::vector<Field>& declared,
                              const FieldIds& table, const std::string& path);

}  // namespace skep
