// Reading every column of a file that is in memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/format.h"
#include "format/vectors.h"
#include "fs/memory_file.h"
#include "fuzz/properties.h"
#include "types/value_text.h"

namespace skep::fuzz {

// As text. Nullopt if the file is refused.
inline std::optional<std::string> ReadRows(const FormatDriver& format, const FileSchema& schema,
                                           std::string_view content, std::int64_t range_size,
                                           const std::string& path = "/file") {
  constexpr std::size_t kMostText = 1 << 20;  // A few bytes can stand for millions of NULLs.
  ReadOptions options{.schema = schema};
  while (options.projection.size() < schema.columns.size()) {
    options.projection.push_back(options.projection.size());
  }
  const std::vector<Type> types = FieldTypes(schema.columns);
  duckdb::DataChunk chunk;
  InitializeChunk(chunk, types);
  std::string rows;
  const bool accepted = Accepts([&] {
    const auto scan = format.StartScan(options);
    for (std::int64_t offset = 0; offset < std::ssize(content); offset += range_size) {
      const auto reader =
          scan->Open(std::make_unique<MemoryFile>(path, content), {offset, range_size});
      for (; rows.size() < kMostText && reader->Next(chunk); chunk.Reset()) {
        const Batch batch = ViewChunk(chunk, types);
        for (std::size_t row = 0; row < batch.rows; ++row) {
          for (const ColumnView& column : batch.columns) {
            AppendDisplayText(rows, column, row, TimeZone());
          }
        }
      }
    }
  });
  return accepted ? std::optional(rows.substr(0, kMostText)) : std::nullopt;
}

// For a file that is read as a whole. A damaged one may be noticed only by some of its ranges.
inline void RequireSameInRanges(const FormatDriver& format, const FileSchema& schema,
                                std::string_view content, const std::string& path = "/file") {
  const auto whole = ReadRows(format, schema, content, std::ssize(content) + 1, path);
  const auto parts = ReadRows(format, schema, content, std::ssize(content) / 3 + 1, path);
  Require(!whole || !parts || whole == parts, "the rows depend on the ranges");
}

}  // namespace skep::fuzz
