// Parquet: read by DuckDB's column readers, written by Apache's libparquet.

#include <utility>

#include "format/format.h"
#include "format/parquet/hive_layout.h"
#include "format/parquet/parquet_scan.h"
#include "format/parquet/parquet_writer.h"
#include "format/parquet/shape.h"

namespace skep {
namespace parquet {
namespace {

class Parquet final : public Format {
 public:
  std::unique_ptr<FormatScan> StartScan(ReadOptions options) const override {
    return StartParquetScan(std::move(options));
  }

  void CheckWritable(const FileSchema& schema) const override { const HiveLayout layout(schema); }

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
};

}  // namespace
}  // namespace parquet

const Format& ParquetFormat() {
  static const parquet::Parquet format;
  return format;
}

}  // namespace skep
