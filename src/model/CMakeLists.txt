skep_library(model USES skep_settings)
