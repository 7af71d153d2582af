// Single values as Iceberg's metadata holds them, and the text of the types that Hive lacks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/field_ids.h"
#include "skep/value.h"

namespace skep::iceberg {

// For bounds. The value is not NULL.
std::string ToBytes(const Value& value, const Type& type);
// The bytes may be those of a type that has since been widened. NULL if they make no sense.
Value FromBytes(std::string_view bytes, const Type& type);

// In bounds, -0.0 comes before 0.0, which are equal to queries.
std::pair<std::string, std::string> BoundsOf(const Value& lowest, const Value& highest,
                                             const Type& type);

// A uuid as "f79c3e09-677c-4bbd-a479-3f349cb785e7", or a time as "22:31:08.5".
std::string TextForm(const Value& value, FieldId::Kind kind);
std::optional<Value> FromTextForm(std::string_view text, FieldId::Kind kind);

std::string RandomUuid();

}  // namespace skep::iceberg
