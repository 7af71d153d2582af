// What the tests of every file format share.
#pragma once

#include <duckdb/main/connection.hpp>
#include <duckdb/main/database.hpp>
#include <gtest/gtest.h>

#include "format/format.h"
#include "format/vectors.h"
#include "temp_directory.h"
#include "types/value_text.h"

namespace skep {

using Lines = std::vector<std::string>;
using Row = std::vector<Value>;

class FormatFixture : public testing::Test {
 protected:
  // Reads every column.
  ReadOptions OptionsFor(const FileSchema& schema) const {
    ReadOptions options{.schema = schema, .duckdb = connection_.context.get()};
    for (std::size_t i = 0; i < schema.columns.size(); ++i) {
      options.projection.push_back(i);
    }
    return options;
  }

  // The rows as `hive -e` prints them, read in ranges of `range_size` bytes if that is given.
  Lines Read(const FormatDriver& format, const std::string& path, const ReadOptions& options,
             std::int64_t range_size = 0) {
    std::vector<Type> types;
    duckdb::vector<duckdb::LogicalType> vector_types;
    for (const std::size_t column : options.projection) {
      types.push_back(options.schema.columns[column].type);
      vector_types.push_back(DuckDbType(types.back()));
    }
    const auto scan = format.StartScan(options);
    const std::int64_t size = fs_->Stat(path).value().size;
    const std::int64_t step = range_size > 0 ? range_size : size;
    Lines lines;
    for (std::int64_t offset = 0; offset < size; offset += step) {
      const auto reader = scan->Open(fs_->Open(path), {offset, std::min(step, size - offset)});
      duckdb::DataChunk chunk;
      chunk.Initialize(duckdb::Allocator::DefaultAllocator(), vector_types);
      for (; reader->Next(chunk); chunk.Reset()) {
        AppendLines(lines, ViewChunk(chunk, types));
      }
    }
    scan->Report(warnings_);
    return lines;
  }

  // Writes a new file and returns its path.
  std::string Write(const FormatDriver& format, const FileSchema& schema,
                    const std::vector<Row>& rows) {
    const std::string path = NewPath() + format.Extension(schema);
    const auto writer = format.Create(fs_->Create(path), schema);
    for (std::size_t first = 0; first < rows.size(); first += kBatchRows) {
      Batch batch{.rows = std::min(kBatchRows, rows.size() - first)};
      std::vector<std::unique_ptr<ColumnBuffer>> buffers;
      for (const Field& field : schema.columns) {
        auto buffer = std::make_unique<ColumnBuffer>(field.type, batch.rows);
        for (std::size_t row = 0; row < batch.rows; ++row) {
          buffer->SetValue(row, rows[first + row][buffers.size()]);
        }
        batch.columns.push_back(buffer->View());
        buffers.push_back(std::move(buffer));
      }
      writer->Write(batch);
    }
    writer->Close();
    writer->Report(warnings_);
    return path;
  }

  // Makes a file of these bytes and returns its path.
  std::string Put(std::string_view content, const std::string& extension = "") {
    const std::string path = NewPath() + extension;
    const auto file = fs_->Create(path);
    file->Append(content);
    file->Close();
    return path;
  }

  std::string Content(const std::string& path) {
    const auto file = fs_->Open(path);
    std::string content(file->size(), '\0');
    file->ReadAt(0, content);
    return content;
  }

  std::string NewPath() { return directory_.path() + "/file" + std::to_string(++files_); }

  std::unique_ptr<FileSystem> fs_ = MakeLocalFileSystem();
  Warnings warnings_;

  static void AppendLines(Lines& lines, const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      std::string& line = lines.emplace_back();
      for (const ColumnView& column : batch.columns) {
        line += &column == batch.columns.data() ? "" : "\t";
        AppendDisplayText(line, column, row, TimeZone());
      }
    }
  }

 private:
  TempDirectory directory_;
  int files_ = 0;
  duckdb::DuckDB database_{nullptr};
  duckdb::Connection connection_{database_};
};

}  // namespace skep
