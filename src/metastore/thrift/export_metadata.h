// The file _metadata of EXPORT TABLE: JSON that holds the protocol's structures, in Thrift's JSON.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/table.h"

namespace skep {

inline constexpr const char* kExportMetadataName = "_metadata";

struct ExportedTable {
  Table table;
  std::vector<Partition> partitions;
  // The size of each partition's files, by its name. Hive neither writes nor reads this.
  std::map<std::string, std::int64_t> bytes;
};

std::string EncodeExportMetadata(const ExportedTable& exported);
// Locations come back empty. Throws kCorruptFile, which names `path`.
ExportedTable DecodeExportMetadata(const std::string& text, const std::string& path);

}  // namespace skep
