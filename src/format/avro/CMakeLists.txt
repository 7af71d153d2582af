skep_library(format_avro USES skep_format
             PRIVATE skep_functions deps::bz2 deps::duckdb deps::lzma)
