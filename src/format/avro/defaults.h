// The value that a reader's schema gives to a field that a file lacks.
#pragma once

#include <optional>
#include <string>

#include "format/avro/schema.h"

namespace skep::avro {

// In the binary encoding of the field's type. Nullopt if it has none, or one of another type.
std::optional<std::string> EncodedDefault(const RecordField& field);

}  // namespace skep::avro
