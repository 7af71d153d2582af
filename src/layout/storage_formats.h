// The Java class names by which Hive's metastore describes a file format.
#pragma once

#include <string>
#include <string_view>

#include "model/table.h"

namespace skep {

enum class FileFormat { kText, kOrc, kParquet, kAvro, kOther };

// What the code around a file format has to know of it.
struct FormatTraits {
  // Rows are lines, which mean whatever their partition declares. Files can be joined unparsed.
  bool has_lines = false;
  // A file states the names and types of its columns.
  bool describes_itself = false;
  // A file's footer has the number of its rows.
  bool counts_its_rows = false;
  // A file can hold a full ACID table's insert and delete events.
  bool holds_acid_events = false;
  // Hive reads its files in subdirectories, whatever the settings say.
  bool is_read_recursively = false;
  // Read as BIGINT, a date or timestamp gives its count of days or units.
  bool reads_times_as_counts = false;
};

FormatTraits TraitsOf(FileFormat format);
FormatTraits TraitsOf(const Storage& storage);

// Sets the three class names for STORED AS `name`. Throws if Hive has no such format.
void SetStoredAs(Storage& storage, std::string_view name);
void SetStoredAs(Storage& storage, FileFormat format);

FileFormat FileFormatOf(const Storage& storage);
// "text", "ORC", "Parquet", "SequenceFile"; or the class that is unknown.
std::string FormatName(const Storage& storage);

// The SerDe of ROW FORMAT DELIMITED.
std::string_view DelimitedSerDe();

}  // namespace skep
