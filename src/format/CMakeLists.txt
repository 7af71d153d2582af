skep_library(format USES skep_fs skep_layout
             PRIVATE skep_functions deps::bz2 deps::deflate deps::duckdb deps::lz4 deps::lzma
                     deps::orc deps::snappy deps::zstd)
