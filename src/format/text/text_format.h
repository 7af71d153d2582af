// The parts of TextDriver() that have files of their own, and what merging needs beyond it.
#pragma once

#include <memory>

#include "format/format.h"

namespace skep::text {

struct RecordFormat;

// Of lines, unless `records` is given. That must outlive the result.
std::unique_ptr<FormatScan> StartTextScan(ReadOptions options,
                                          const RecordFormat* records = nullptr);

// Throws whatever making a writer would.
void CheckTextWritable(const FileSchema& schema);

std::unique_ptr<FileWriter> MakeTextWriter(std::unique_ptr<OutputFile> file,
                                           const FileSchema& schema);

// For merging files without parsing them, so that nothing in their lines can be lost. It describes
// the same files as `schema`, with one STRING column that holds each line as it is. Header and
// footer lines are skipped in reading and made anew in writing, as with `schema`.
FileSchema WholeLinesSchema(const FileSchema& schema);

}  // namespace skep::text
