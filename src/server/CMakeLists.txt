skep_library(server USES skep_model skep_net deps::thrift PRIVATE skep_session skep_fs deps::crypto)
