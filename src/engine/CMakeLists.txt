skep_library(engine USES skep_plan skep_table_kinds PRIVATE deps::duckdb)
