skep_library(table_scan USES skep_table PRIVATE deps::duckdb)
