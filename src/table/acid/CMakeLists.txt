skep_library(table_acid USES skep_table_write PRIVATE deps::duckdb)
