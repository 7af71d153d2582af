// Parsing the Thrift structures of a Parquet file.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <parquet_types.h>

namespace skep::parquet {

// Fills a structure from the start of `bytes`, and returns how many it took. Nullopt if they are
// malformed or end too soon.
std::optional<std::size_t> ParseThrift(std::string_view bytes,
                                       duckdb_apache::thrift::TBase& structure);

}  // namespace skep::parquet
