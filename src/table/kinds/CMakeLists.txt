skep_library(table_kinds USES skep_table_plain)
