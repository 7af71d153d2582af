skep_library(commands_write USES skep_ddl skep_inspect skep_import)
