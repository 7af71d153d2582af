skep_library(format USES skep_fs skep_layout
             PRIVATE skep_functions deps::deflate deps::duckdb deps::lz4 deps::snappy deps::zstd)
