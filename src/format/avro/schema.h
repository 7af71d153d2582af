// Avro's schemas, as files and table properties give them in JSON.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/field_ids.h"

namespace skep::avro {

struct Schema;
using SchemaPtr = std::shared_ptr<const Schema>;

struct RecordField {
  std::string name;
  SchemaPtr type;
  std::string doc;
  std::vector<std::string> aliases;
  std::optional<std::string> default_json;
  int id = kNoFieldId;       // Iceberg's.
  std::string iceberg_name;  // Empty unless ValidName changed it.
};

// A named type that is used again is shared.
struct Schema {
  enum class Kind {
    kNull,
    kBoolean,
    kInt,
    kLong,
    kFloat,
    kDouble,
    kBytes,
    kString,
    kRecord,
    kEnum,
    kArray,
    kMap,
    kUnion,
    kFixed,
  };

  Kind kind = Kind::kNull;
  std::string name;     // Of a record, enum or fixed, without its namespace.
  std::string logical;  // Such as "decimal". Empty for none.
  int precision = 0;
  int scale = 0;
  int size = 0;  // Of a fixed; or the maxLength of Hive's char and varchar.
  std::vector<RecordField> fields;
  std::vector<std::string> symbols;
  std::vector<SchemaPtr> members;  // An array's items, a map's values or a union's branches.
  int key_id = kNoFieldId;         // Iceberg's, of a map.
  int member_id = kNoFieldId;      // Iceberg's, of an array's items or a map's values.
};

// The branches of a union that are not null. Of any other type, the type itself unless it is null.
std::vector<const Schema*> BranchesWithValues(const Schema& type);

// Throws kInvalid for a malformed schema, and kUnsupported for a recursive one. `subject` starts
// the message, as in "the schema of /data/a.avro".
SchemaPtr ParseSchema(std::string_view json, const std::string& subject);

// Avro allows only letters, digits and underscores. Others are spelled as Iceberg does: "a_x20b".
std::string ValidName(std::string_view name);

}  // namespace skep::avro
