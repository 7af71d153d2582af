skep_library(hiveql USES skep_model PRIVATE deps::absl_strings)
