skep_library(format_hadoop USES skep_format PRIVATE skep_format_text skep_functions deps::duckdb)
