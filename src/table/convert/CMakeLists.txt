skep_library(table_convert USES skep_table_kinds PRIVATE deps::duckdb)
skep_vectorise(skep_table_convert)
target_compile_definitions(skep_table_convert PRIVATE SKEP_VERSION="${PROJECT_VERSION}")
