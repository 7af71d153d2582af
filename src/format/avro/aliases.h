// The other names that a table's own schema gives to its fields.
#pragma once

#include <string>
#include <vector>

#include "format/avro/schema.h"
#include "format/format.h"

namespace skep::avro {

// In any case. Null if `record` is null, or has no such field.
const RecordField* FindRecordField(const Schema* record, const std::string& name);

// The index of the first of a file's fields that is an alias of `field`, one of `record`'s. Past
// the end if there is none. A name that `record` has itself is nobody's alias.
std::size_t FindAlias(const std::vector<Field>& stored, const Schema& record,
                      const RecordField& field);

// A file's columns, in which those that are read through an alias have the table's names for them.
// It does not look inside a UNIONTYPE.
std::vector<Field> WithoutAliases(const FileSchema& schema, std::vector<Field> stored);

}  // namespace skep::avro
