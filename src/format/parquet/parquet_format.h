// The parts of ParquetDriver() that have files of their own.
#pragma once

#include <memory>

#include "format/format.h"

namespace skep::parquet {

std::unique_ptr<FormatScan> StartParquetScan(ReadOptions options);
std::unique_ptr<FileWriter> MakeParquetWriter(std::unique_ptr<OutputFile> file,
                                              const FileSchema& schema);

}  // namespace skep::parquet
