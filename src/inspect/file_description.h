// What data files say of themselves.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "layout/storage_formats.h"
#include "table/context.h"

namespace skep {

// Goes by each file's first bytes, whatever its name. All that is not recognised is text. Throws if
// a file is of another format than the rest, or not one that Skep reads.
FileFormat FormatOfFiles(const TableContext& context, const Listing& files);

struct FileDescription {
  FileFormat format = FileFormat::kText;
  std::vector<Field> columns;     // In lower case.
  std::set<std::string> lacking;  // The names of those that some file lacks.
  bool has_events = false;        // It is a transactional table's, and the columns are its rows'.
  Properties properties;          // What a table needs to read the files with these columns.
};

// What to do about a file with two columns or fields whose names differ in case, or not at all.
enum class Twins {
  kRefuse,
  kReadByPosition,  // If all the files have the same names. The second becomes NAME_2.
};

// Reads the schema of every file, in parallel. The columns are those of them all, in types that
// hold every file's values. Throws if there are no such types, or as FormatOfFiles does. If the
// first file is text, it says only that.
FileDescription DescribeFiles(const TableContext& context, const Listing& files, Twins twins);

}  // namespace skep
