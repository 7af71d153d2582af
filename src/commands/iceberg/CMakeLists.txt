skep_library(commands_iceberg USES skep_commands_write PRIVATE deps::duckdb)
