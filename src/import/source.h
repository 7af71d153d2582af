// Files of unknown shape, as rows of known types. Text is read twice: once to learn what its
// columns hold, and once to convert it. Neither reading keeps more than a batch in memory.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/cancellation.h"
#include "base/warnings.h"
#include "fs/file_system.h"
#include "model/table.h"
#include "skep/import.h"
#include "skep/row_source.h"

namespace skep::importing {

// All of these must outlive whatever is given the context.
struct Context {
  const ImportOptions& options;
  FileSystem& fs;
  const Settings& settings;
  const Cancellation& cancellation;
  Warnings& warnings;                            // For what the user may want to change.
  std::function<void(const std::string&)> note;  // For what was inferred.
  // If it is set, a batch has the rows of one file, whose path this is given first.
  std::function<void(const std::string&)> starts_file;
};

// Those that the options name, and that are not empty. There is at least one.
Listing FindFiles(const Context& context);

// Whether they are ORC, Parquet or Avro, which describe themselves. Throws if only some are.
bool AreColumnar(const Context& context, const Listing& files);

// Its columns have distinct names that HiveQL takes, and reading throws rather than lose a value.
// Where the files are ambiguous it throws kInvalid, with the flag that settles it.
std::unique_ptr<RowSource> OpenText(const Context& context, const Listing& files);

// How a table reads text files where they lie.
struct TextDescription {
  Storage storage;
  Properties table_properties;
};

// A column whose values Hive would not all read as they are spelled is STRING. Throws if no SerDe
// can read the files, as when a value spans lines. Of the options, only those for text count.
TextDescription DescribeTextFiles(const Context& context, const Listing& files);

}  // namespace skep::importing
