skep_library(commands_undo USES skep_ddl PRIVATE skep_table_past)
