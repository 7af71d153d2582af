// From a table's description to the code that reads and writes its files.
#pragma once

#include "format/format.h"
#include "layout/storage_formats.h"
#include "model/table.h"

namespace skep {

// Throws kUnsupported, naming the format, if Skep can only declare it.
const FormatDriver& DriverFor(const Table& table, const Storage& storage);
// Also throws if Skep only reads the format.
const FormatDriver& DriverForWriting(const Table& table, const Storage& storage);
// For any but kOther.
const FormatDriver& DriverFor(FileFormat format);

FileSchema SchemaFor(const Table& table, const Storage& storage, const Settings& settings);

// Files that describe themselves are read as the table's columns, and others as their partition's.
FileSchema SchemaForReading(const Table& table, const Storage& storage, const Settings& settings);

// The size at which a writer starts another file. A bucket is one file, however large.
std::int64_t TargetFileSize(const Storage& storage, const Settings& settings);

// What follows the number in the name of a file that a statement writes. Text is read by the codec
// that its name ends with, so that comes last; throws if uncompressed text would seem to have one.
std::string NewFileExtension(const Table& table, const Storage& storage, const FileSchema& schema);

// The properties that have columns and struct fields matched by position, in every file format.
Properties PositionalReading();
// The opposite, whatever the session's settings say.
Properties ReadingByName();

}  // namespace skep
