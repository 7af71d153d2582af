package com.hadoop.compression.lzo;

/** Parquet asks for hadoop-lzo's codec by this name. aircompressor's writes the same format. */
public final class LzoCodec extends io.airlift.compress.lzo.LzoCodec {}
