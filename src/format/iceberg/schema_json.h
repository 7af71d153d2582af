// Schemas, partition specs and name mappings in Iceberg's JSON. Reading throws the library's
// exceptions for what is malformed.
#pragma once

#include <nlohmann/json.hpp>

#include "format/iceberg/partition_spec.h"
#include "format/iceberg/schema.h"

namespace skep::iceberg {

using Json = nlohmann::json;

// Throws if it is nested too deeply to be walked.
Json ParseJson(std::string_view text);
// Bytes that are not UTF-8 are replaced.
std::string TextOf(const Json& json);

Schema SchemaFromJson(const Json& json);
Json ToJson(const Schema& schema);

// The array of a spec's fields.
std::vector<PartitionField> PartitionFieldsFromJson(const Json& json);
Json ToJson(const std::vector<PartitionField>& fields);

std::vector<MappedName> MappingFromJson(const Json& json);
Json ToJson(const std::vector<MappedName>& mapping);

}  // namespace skep::iceberg
