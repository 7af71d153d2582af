// Parquet: read by DuckDB's column readers, and written by our own encoders.

#include "format/parquet/parquet_format.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "format/parquet/file_columns.h"
#include "format/parquet/file_layout.h"
#include "format/parquet/shape.h"

namespace skep {
namespace parquet {
namespace {

// `next` is the element that follows it, which for a group is its first member.
std::optional<std::string> WhyNotForIceberg(const thrift::SchemaElement& element,
                                            const thrift::SchemaElement* next) {
  using Converted = thrift::ConvertedType;
  if (element.repetition_type == thrift::FieldRepetitionType::REPEATED) {
    const bool is_list = element.name == "list" && element.num_children == 1 && next != nullptr &&
                         next->name == "element";
    const bool is_map = element.name == "key_value" && element.num_children == 2 &&
                        next != nullptr && next->name == "key" &&
                        next->repetition_type == thrift::FieldRepetitionType::REQUIRED;
    return is_list || is_map
               ? std::nullopt
               : std::optional(
                     "their arrays or maps have an old layout, which some engines misread");
  }
  const auto& logical = element.logicalType;
  if (logical.__isset.TIMESTAMP && !logical.TIMESTAMP.isAdjustedToUTC &&
      logical.TIMESTAMP.unit.__isset.MICROS) {
    return std::nullopt;
  }
  const bool is_plain =
      element.__isset.converted_type
          ? std::ranges::count(std::array{Converted::UTF8, Converted::MAP, Converted::LIST,
                                          Converted::DATE, Converted::INT_8, Converted::INT_16,
                                          Converted::INT_32, Converted::INT_64},
                               element.converted_type) > 0 ||
                (element.converted_type == Converted::DECIMAL &&
                 element.type != thrift::Type::BYTE_ARRAY)
          : !element.__isset.logicalType &&
                (element.num_children > 0 || element.type != thrift::Type::FIXED_LEN_BYTE_ARRAY);
  return is_plain ? std::nullopt
                  : std::optional(fmt::format("they hold {} in a form that Iceberg does not use",
                                              element.name));
}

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

  std::optional<std::string> WhyNotForIceberg(InputFile& file) const override {
    const auto elements = ReadFooter(file).schema;
    for (std::size_t i = 1; i < elements.size(); ++i) {
      if (auto reason = parquet::WhyNotForIceberg(
              elements[i], i + 1 < elements.size() ? &elements[i + 1] : nullptr)) {
        return reason;
      }
    }
    return std::nullopt;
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
