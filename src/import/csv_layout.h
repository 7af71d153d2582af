// Where a file's table starts, and what its columns are called.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "import/csv_sample.h"

namespace skep::importing {

struct CsvLayout {
  CsvSyntax syntax;
  std::int64_t lines_before = 0;  // Above the header, or the first row if there is none.
  bool has_header = false;
  bool header_is_guess = false;       // All the rows are text, so it could be one of them.
  std::vector<std::string> headings;  // One for each column. They are empty if there is no header.
  std::vector<SampleRow> titles;      // What was inferred to be no part of the table.
};

// Throws if the start of the file can be read in two ways.
CsvLayout FindLayout(const ImportOptions& options, InputText& input);

}  // namespace skep::importing
