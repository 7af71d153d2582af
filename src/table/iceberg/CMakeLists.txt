skep_library(table_iceberg USES skep_table_acid skep_format_iceberg PRIVATE deps::duckdb)
target_compile_definitions(skep_table_iceberg PRIVATE SKEP_VERSION="${PROJECT_VERSION}")
