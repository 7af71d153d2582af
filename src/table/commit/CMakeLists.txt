skep_library(table_commit USES skep_table)
