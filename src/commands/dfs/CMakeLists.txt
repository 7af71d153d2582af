skep_library(commands_dfs USES skep_ddl)
