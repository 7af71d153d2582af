skep_library(format_parquet USES skep_format PRIVATE skep_functions deps::duckdb)
# DuckDB's copy of Thrift has the same header names as the environment's, and must come first.
target_include_directories(skep_format_parquet SYSTEM BEFORE PRIVATE
                           ${DUCKDB_SOURCE}/third_party/thrift
                           ${DUCKDB_SOURCE}/third_party/fastpforlib)
target_compile_definitions(skep_format_parquet PRIVATE SKEP_VERSION="${PROJECT_VERSION}")
skep_vectorise(skep_format_parquet)
