skep_thrift(metastore_protocol metastore.thrift)
skep_library(metastore_thrift USES skep_metastore skep_metastore_protocol
             PRIVATE skep_layout skep_hiveql skep_fs skep_net)
# It mostly waits for others, and optimising it would add minutes to the build.
target_compile_options(skep_metastore_thrift PRIVATE -O0)
