skep_library(ddl USES skep_statement)
