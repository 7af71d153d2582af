skep_library(settings USES skep_types PRIVATE deps::pugixml)
