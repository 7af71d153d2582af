skep_library(metastore USES skep_model PRIVATE skep_layout skep_fs deps::sqlite3 ${CMAKE_DL_LIBS})
add_subdirectory(thrift)
target_link_libraries(skep_metastore PRIVATE skep_metastore_thrift)
