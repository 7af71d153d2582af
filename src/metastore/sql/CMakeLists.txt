skep_library(metastore_sql USES skep_metastore PRIVATE deps::sqlite3 ${CMAKE_DL_LIBS})
