// The parts of the RCFile drivers. Cells are ColumnarSerDe's text, or else LazyBinary values.
#pragma once

#include <memory>

#include "format/format.h"

namespace skep::hadoop {

std::unique_ptr<FormatScan> StartRcScan(ReadOptions options, bool is_binary);

std::unique_ptr<FileWriter> MakeRcWriter(std::unique_ptr<OutputFile> file, const FileSchema& schema,
                                         bool is_binary);

// Whether a file that is declared as binary is plainly text. Hive changed its default SerDe in
// 0.12, and a file does not say which wrote it.
bool HoldsTextCells(InputFile& file, const FileSchema& schema);

}  // namespace skep::hadoop
