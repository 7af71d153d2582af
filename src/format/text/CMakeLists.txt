skep_library(format_text USES skep_format
             PRIVATE skep_functions skep_layout deps::duckdb deps::hwy
                     deps::absl_crc32c deps::z deps::bz2 deps::zstd deps::lz4)
# Highway includes this file again for each instruction set.
set_source_files_properties(line_splitter.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
