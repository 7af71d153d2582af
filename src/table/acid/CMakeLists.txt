skep_library(table_acid USES skep_table_write PRIVATE skep_metastore_connect deps::duckdb)
