// Writing the Thrift structures of a Parquet file.
#pragma once

#include <string>

#include <parquet_types.h>

namespace skep::parquet {

void AppendThrift(std::string& out, const duckdb_apache::thrift::TBase& structure);

}  // namespace skep::parquet
