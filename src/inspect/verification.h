// Checking every byte of a table's files against their checksums.
#pragma once

#include <string>
#include <vector>

#include "format/format.h"
#include "inspect/doctor.h"

namespace skep {

struct FileToVerify {
  const FormatDriver* format;
  std::string path;
};

// Throws kUnsupported for a format that Skep cannot read.
std::vector<FileToVerify> FilesToVerify(const Census& census);

// Adds what it finds to the report. Returns false if a file is damaged.
bool VerifyTable(TableContext& context, const Table& table, const std::vector<FileToVerify>& files,
                 const AskTable& ask, TableReport& report);

}  // namespace skep
