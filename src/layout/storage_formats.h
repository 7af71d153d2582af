// The Java class names by which Hive's metastore describes a file format.
#pragma once

#include <string>
#include <string_view>

#include "model/table.h"

namespace skep {

enum class FileFormat { kText, kOrc, kParquet, kOther };

// Sets the three class names for STORED AS `name`. Throws if Hive has no such format.
void SetStoredAs(Storage& storage, std::string_view name);

FileFormat FormatOf(const Storage& storage);
// "text", "ORC", "Parquet", "SequenceFile"; or the class that is unknown.
std::string FormatName(const Storage& storage);

// The SerDe of ROW FORMAT DELIMITED.
std::string_view DelimitedSerDe();

}  // namespace skep
