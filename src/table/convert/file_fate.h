// Whether a file can become a part of an Iceberg table without being decoded, and if not, why.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/field_ids.h"
#include "format/iceberg/schema.h"
#include "table/context.h"
#include "table/file_split.h"

namespace skep {

// Only what the file says of itself counts here, and not its values.
struct FileFate {
  std::optional<std::string> must_rewrite;  // The reason, which completes "... because".
  bool has_events = false;                  // If so, its streams are to be copied.
  bool calendar_is_unknown = false;
  std::vector<Field> columns;  // As it stores them.
};

FileFate JudgeFile(TableContext& context, const Table& table, const FileSplit& split);

// The names and ids that a file of events is to have, which JudgeFile has passed.
StoredFields FieldsInSchema(const std::vector<Field>& stored, const iceberg::Schema& schema);

// For the files that are kept. It has the data columns alone, since the partitions give the others.
std::vector<MappedName> MappingForFiles(const Table& table, const iceberg::Schema& schema);
// Adds the spellings of a file that JudgeFile has passed. Other engines mind the case of a name.
void AddSpellings(std::vector<MappedName>& mapping, const std::vector<Field>& stored);
void AddSpellings(std::vector<MappedName>& mapping, const std::vector<MappedName>& more);

}  // namespace skep
