skep_library(table_history USES skep_table PRIVATE skep_hiveql)
