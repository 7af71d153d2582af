skep_library(inspect USES skep_table_kinds PRIVATE deps::duckdb)
