// An ORC file as JSON, for looking inside a table.
#pragma once

#include <functional>
#include <string_view>

#include "fs/file_system.h"

namespace skep {

using TextSink = std::function<void(std::string_view)>;

// A line for each row, in the shape that Apache's `orc-tools data` prints.
void DumpRows(std::unique_ptr<InputFile> file, const TextSink& write);
// One object: the schema, row count, stripes and user metadata.
void DumpFooter(InputFile& file, const TextSink& write);

}  // namespace skep
