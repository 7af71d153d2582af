skep_library(format_avro USES skep_format
             PRIVATE skep_functions deps::bz2 deps::deflate deps::duckdb deps::lzma deps::zstd)
