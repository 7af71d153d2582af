skep_library(hiveql USES skep_model)
