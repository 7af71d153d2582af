skep_library(commands_iceberg USES skep_commands_write PRIVATE skep_table_convert deps::duckdb)
