skep_library(jobs USES skep_commands_write)
