skep_library(table_plain USES skep_table_acid)
