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

// How many bytes of a structure reach to the end of a field, which is not parsed. Nullopt if they
// are malformed or end too soon, or if it lacks the field.
std::optional<std::size_t> EndOfThriftField(std::string_view bytes, std::int16_t id);

}  // namespace skep::parquet
