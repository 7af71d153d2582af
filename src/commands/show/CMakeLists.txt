skep_library(commands_show USES skep_ddl)
