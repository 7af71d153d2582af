// The parts of AvroDriver() that have files of their own.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "format/format.h"

namespace skep::avro {

// A property that has columns, fields and the alternatives of unions matched by position.
inline constexpr std::string_view kByPositionProperty = "skep.avro.by.position";

// For ParseSchema and ColumnsOf.
inline constexpr const char* kTableSubject = "the table's Avro schema";
inline std::string SubjectOf(const std::string& path) {
  return "the schema of " + path;
}

// For each column or field that holds times of day, which Hive shows as counts: its logical type.
std::map<std::string, std::string> TimeUnitsIn(InputFile& file);

std::unique_ptr<FormatScan> StartAvroScan(ReadOptions options);

void CheckAvroWritable(const FileSchema& schema);
std::unique_ptr<FileWriter> MakeAvroWriter(std::unique_ptr<OutputFile> file,
                                           const FileSchema& schema);

}  // namespace skep::avro
