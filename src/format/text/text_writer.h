// Writing text files.
#pragma once

#include <memory>
#include <string>

#include "format/text/dialect.h"

namespace skep::text {

// The first line of a new file that must have a header: the names of the columns.
std::string HeaderLine(const FileSchema& schema, const Dialect& dialect);

// Throws whatever making a writer would.
void CheckTextWritable(const FileSchema& schema);

std::unique_ptr<FileWriter> MakeTextWriter(std::unique_ptr<OutputFile> file,
                                           const FileSchema& schema);

}  // namespace skep::text
