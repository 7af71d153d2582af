skep_library(types USES skep_base
             PRIVATE deps::absl_strings deps::absl_time deps::absl_time_zone deps::simdjson
                     deps::utf8proc)
set_source_files_properties(time_zone.cc PROPERTIES COMPILE_DEFINITIONS
                                                    SKEP_ZONEINFO_DIR="${ZONEINFO_DIR}")
