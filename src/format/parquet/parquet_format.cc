// Parquet: read by DuckDB's column readers, and written by our own encoders.

#include "format/parquet/parquet_format.h"

#include <utility>

#include "format/parquet/file_columns.h"
#include "format/parquet/file_layout.h"
#include "format/parquet/shape.h"

namespace skep {
namespace parquet {
namespace {

class Parquet final : public FormatDriver {
 public:
  std::unique_ptr<FormatScan> StartScan(ReadOptions options) const override {
    return StartParquetScan(std::move(options));
  }

  void CheckWritable(const FileSchema& schema) const override { const FileLayout layout(schema); }

  std::unique_ptr<FileWriter> Create(std::unique_ptr<OutputFile> file,
                                     const FileSchema& schema) const override {
    return MakeParquetWriter(std::move(file), schema);
  }

  void CheckFile(InputFile& file) const override { ReadShape(ReadFooter(file), file.path()); }

  bool Verify(InputFile& file) const override {
    std::optional<Seal> seal;
    ReadFooter(file, &seal);
    if (seal) {
      CheckedPages(file, seal).ReadAll();
    }
    return seal.has_value();
  }

  std::vector<Field> StoredColumns(InputFile& file, const Settings& settings) const override {
    return ParquetColumns(file, settings);
  }

  std::optional<std::int64_t> CountRows(InputFile& file) const override {
    return ReadFooter(file).num_rows;
  }

  StoredFields StoredIds(InputFile& file) const override {
    const thrift::FileMetaData footer = ReadFooter(file);
    return OutlineOf(ReadShape(footer, file.path()));
  }

  int PositionalLevels(const FileSchema& schema) const override {
    return ReadsParquetByPosition(schema) ? kEveryLevel : 0;
  }
};

}  // namespace
}  // namespace parquet

const FormatDriver& ParquetDriver() {
  static const parquet::Parquet format;
  return format;
}

}  // namespace skep
