skep_library(layout USES skep_functions skep_model)
