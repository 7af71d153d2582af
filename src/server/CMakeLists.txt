skep_library(server USES skep_model deps::thrift PRIVATE skep_session skep_fs deps::ssl deps::crypto)
