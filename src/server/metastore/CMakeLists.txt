skep_library(server_metastore USES skep_server PRIVATE skep_metastore_thrift skep_ddl)
# It mostly waits for others, and optimising it would add minutes to the build.
target_compile_options(skep_server_metastore PRIVATE -O0)
