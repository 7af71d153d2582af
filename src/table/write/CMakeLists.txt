skep_library(table_write USES skep_table_commit skep_table_scan PRIVATE deps::duckdb)
