// The parts of OrcDriver() that have files of their own.
#pragma once

#include <memory>

#include "format/format.h"

namespace skep::orc_format {

std::unique_ptr<FormatScan> MakeScan(ReadOptions options);
std::unique_ptr<FileWriter> MakeWriter(std::unique_ptr<OutputFile> file, const FileSchema& schema);

}  // namespace skep::orc_format
