// The schema that a table's new files have.
#pragma once

#include <string>

#include "format/format.h"

namespace skep::avro {

// As JSON. It is Iceberg's for the columns if they have ids, or else the table's own, or else the
// one that Hive makes for them. Throws if Avro cannot express the columns.
std::string WrittenSchema(const FileSchema& schema);

}  // namespace skep::avro
