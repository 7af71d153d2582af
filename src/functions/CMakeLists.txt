skep_library(functions USES skep_settings
             PRIVATE deps::absl_strings deps::pcre2-8 deps::pugixml deps::utf8proc deps::iconv
                     deps::crypto deps::z)
set_source_files_properties(environment.cc PROPERTIES COMPILE_DEFINITIONS
                                                      SKEP_VERSION="${PROJECT_VERSION}")
