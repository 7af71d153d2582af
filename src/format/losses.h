// The switches that say whether reading or writing files may lose values.
#pragma once

#include <string>
#include <string_view>

#include "format/format.h"
#include "skep/error.h"

namespace skep {

// A setting: values that will not read back are written all the same, with a warning.
inline constexpr std::string_view kLossyWrites = "skep.write.lossy";
// A setting: a rewrite that the user did not ask for may drop what the columns do not show.
inline constexpr std::string_view kLossyRewrites = "skep.rewrite.lossy";
// A setting or a property: reading fails if the files hold something that the columns do not show.
inline constexpr std::string_view kLosslessReads = "skep.read.lossless";
// A property of the files of INSERT OVERWRITE DIRECTORY, which are for other programs to read.
inline constexpr std::string_view kExportProperty = "skep.export";
// A property of the files of CREATE TABLE AS SELECT, whose table cannot be altered yet.
inline constexpr std::string_view kNewTableProperty = "skep.new.table";

// A property that says that the files' directory gives the value of this column, so a copy of it in
// the files is no loss. The name is in lower case.
inline std::string PartitionColumnProperty(const std::string& name) {
  return "skep.partition.column." + name;
}

inline bool ReadsLosslessly(const FileSchema& schema) {
  return IsTrue(schema.properties, kLosslessReads) || schema.settings.Flag(kLosslessReads);
}

// The error of a lossless read that has met such values in the files of `schema`.
Error HiddenValuesError(const FileSchema& schema, std::string_view what, std::string_view advice);

// For a writer that has been closed: throws if some of its values will not read back, unless the
// settings allow that. Then they are a warning.
void CheckWrittenValues(const FileWriter& writer, const Settings& settings, Warnings& warnings);

}  // namespace skep
