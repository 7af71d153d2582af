skep_library(format USES skep_fs skep_layout PRIVATE skep_functions deps::deflate deps::duckdb)
add_subdirectory(text)
add_subdirectory(orc)
add_subdirectory(parquet)
