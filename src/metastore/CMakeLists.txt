skep_library(metastore USES skep_layout skep_fs)
