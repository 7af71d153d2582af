// From a table's description to the code that reads and writes its files.
#pragma once

#include "format/format.h"
#include "model/table.h"

namespace skep {

// Throws kUnsupported, naming the format, if Skep can only declare it.
const Format& FormatFor(const Table& table, const Storage& storage);

FileSchema SchemaFor(const Table& table, const Storage& storage, const Settings& settings);

// Text means what its partition declared. The other formats describe themselves, and are read as
// the table's columns.
FileSchema SchemaForReading(const Table& table, const Storage& storage, const Settings& settings);

// The size at which a writer starts another file. A bucket is one file, however large.
std::int64_t TargetFileSize(const Storage& storage, const Settings& settings);

// The directory that stages a partition's files: the table's, unless the partition lies elsewhere.
const std::string& StagingHome(const Table& table, const Partition& partition);

// What follows the number in the name of a file that a statement writes. Text is read by the codec
// that its name ends with, so that comes last; throws if uncompressed text would seem to have one.
std::string NewFileExtension(const Table& table, const Storage& storage, const FileSchema& schema);

}  // namespace skep
