skep_protobuf(orc_metadata metadata.proto)
skep_library(format_orc USES skep_format PRIVATE skep_functions skep_orc_metadata deps::duckdb
             deps::orc deps::z)
skep_vectorise(skep_format_orc)
