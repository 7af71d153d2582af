skep_library(table_past USES skep_table_kinds)
