// Finding a table's metadata files, and the properties that tie them to the catalog.
#pragma once

#include <optional>
#include <string>

#include "table/iceberg/version.h"

namespace skep::iceberg {

inline constexpr const char* kFormatVersionProperty = "format-version";
inline constexpr const char* kFileFormatProperty = "write.format.default";

// Whether it is kept in the catalog alone, and not in the table's metadata.
bool IsCatalogProperty(std::string_view key);

// Whether the path names a metadata file, or a table's directory or its `metadata`.
bool HoldsIcebergTable(FileSystem& fs, const std::string& path);
// The metadata file with the highest number. `directory` is as for HoldsIcebergTable. Throws if
// there is none, or if it is not clear which it is.
std::string FindNewestMetadata(FileSystem& fs, const std::string& directory);
bool IsMetadataName(std::string_view path);
// The name of the one that follows a file, or of the first if `path` is empty.
std::string NextMetadataName(const std::string& path);

// `path` is where the metadata was read.
Paths FindPaths(FileSystem& fs, const Metadata& metadata, const std::string& path);

// Where new files go.
std::string DataDirectory(const Version& version);
std::string MetadataDirectory(const Version& version);

}  // namespace skep::iceberg
