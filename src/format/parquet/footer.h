// A Parquet file's metadata, in the Thrift structures that come with DuckDB.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <parquet_types.h>

#include "format/parquet/checksums.h"
#include "fs/file_system.h"

namespace skep::parquet {

namespace thrift = duckdb_parquet;

inline constexpr std::string_view kMagic = "PAR1";
inline constexpr std::int64_t kTrailerSize = 8;  // The footer's size, then the magic.

// Checks it against the file's seal, and that every column chunk lies inside the file. A caller
// that goes on to read pages takes the seal too.
thrift::FileMetaData ReadFooter(InputFile& file, std::optional<Seal>* seal = nullptr);

// The footer up to the end of the schema, then the units of its durations, so that files with equal
// bytes have equal columns. Nullopt wherever ReadFooter has to tell what is the matter.
std::optional<std::string> ReadSchemaBytes(InputFile& file);

// Whether the statistics show that a leaf column has no value in any row group.
bool HoldsOnlyNulls(const thrift::FileMetaData& footer, std::size_t chunk);

std::optional<std::string> FindMetadata(const thrift::FileMetaData& footer, std::string_view key);

// The offset of the chunk's first page.
std::int64_t StartOf(const thrift::ColumnChunk& chunk);

[[noreturn]] void ThrowCorrupt(const std::string& path, std::string_view reason);

}  // namespace skep::parquet
