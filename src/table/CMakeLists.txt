skep_library(table USES skep_format skep_metastore
             PRIVATE skep_format_text skep_format_hadoop skep_format_orc
                     skep_format_parquet skep_format_avro)
