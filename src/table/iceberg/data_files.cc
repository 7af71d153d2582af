#include "table/iceberg/data_files.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "format/iceberg/single_values.h"
#include "fs/paths.h"
#include "table/file_formats.h"
#include "table/iceberg/metadata_files.h"
#include "types/column_writer.h"

namespace skep::iceberg {
namespace {

class MeteredWriter final : public FileWriter {
 public:
  MeteredWriter(std::unique_ptr<FileWriter> file, ColumnMeter& meter)
      : file_(std::move(file)), meter_(meter) {}

  void Write(const Batch& batch) override {
    meter_.Add(batch);
    file_->Write(batch);
  }

  std::int64_t EstimatedSize() const override { return file_->EstimatedSize(); }
  std::int64_t Close() override { return file_->Close(); }
  void Report(Warnings& warnings) const override { file_->Report(warnings); }

 private:
  const std::unique_ptr<FileWriter> file_;
  ColumnMeter& meter_;
};

// Iceberg's properties under the names that the file formats know.
Properties WriterProperties(const Properties& table) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"write.parquet.compression-codec", "parquet.compression"},
      {"write.parquet.row-group-size-bytes", "parquet.block.size"},
      {"write.orc.compression-codec", "orc.compress"},
      {"write.orc.stripe-size-bytes", "orc.stripe.size"},
      {"write.orc.bloom.filter.columns", "orc.bloom.filter.columns"},
      {"write.orc.bloom.filter.fpp", "orc.bloom.filter.fpp"},
  });
  Properties properties = table;
  for (const auto& [iceberg, own] : kNames) {
    if (const auto value = FindProperty(table, iceberg)) {
      properties[std::string(own)] = *value;
    }
  }
  return properties;
}

// More readers take deletes in Parquet than in any other format.
FileFormat FormatFor(const Version& version, Content content) {
  const auto named = FindProperty(version.metadata->properties, kFileFormatProperty);
  return named && content == Content::kData ? FormatNamed(*named) : FileFormat::kParquet;
}

std::string ExtensionOf(FileFormat format) {
  Storage storage;
  SetStoredAs(storage, format);
  return ToLower(FormatName(storage));
}

}  // namespace

std::int64_t TargetSize(const Version& version, const Settings& settings) {
  return std::max<std::int64_t>(
      version.metadata->Number("write.target-file-size-bytes", TargetFileSize({}, settings)), 1);
}

DataFileWriters::DataFileWriters(const TableContext& context, const Version& version,
                                 Content content)
    : version_(version),
      content_(content),
      schema_(content == Content::kData ? *version.schema : PositionDeleteSchema()),
      format_(FormatFor(version, content)),
      file_schema_(FileSchemaFor(version, schema_, context.settings)),
      // Whole paths show which data files the deletes are for.
      metrics_modes_(content == Content::kData
                         ? version.metadata->properties
                         : Properties{{"write.metadata.metrics.default", "full"}}),
      target_size_(TargetSize(version, context.settings)),
      name_(RandomUuid()) {
  file_schema_.properties = WriterProperties(version.metadata->properties);
  DriverFor(format_).CheckWritable(file_schema_);
  const ColumnMeter checks_modes(schema_, metrics_modes_);
}

std::string DataFileWriters::NewName() {
  return fmt::format("{}-{:05}{}.{}", name_, ++files_, content_ == Content::kData ? "" : "-deletes",
                     ExtensionOf(format_));
}

std::unique_ptr<FileWriter> DataFileWriters::Start(std::unique_ptr<OutputFile> file) {
  std::unique_lock lock(mutex_);
  ColumnMeter& meter =
      *(meters_[file->path()] = std::make_unique<ColumnMeter>(schema_, metrics_modes_));
  lock.unlock();
  return std::make_unique<MeteredWriter>(DriverFor(format_).Create(std::move(file), file_schema_),
                                         meter);
}

DataFile DataFileWriters::Describe(const StagedFile& file, const std::string& directory,
                                   int spec_id, std::vector<Value> partition) {
  const std::scoped_lock lock(mutex_);
  DataFile described{.content = content_,
                     .path = version_.paths.Record(JoinPath(directory, file.name)),
                     .format = ToUpper(ExtensionOf(format_)),
                     .spec_id = spec_id,
                     .partition = std::move(partition),
                     .rows = file.rows.value(),
                     .size = file.bytes,
                     .metrics = meters_.at(file.path)->Metrics()};
  meters_.erase(file.path);
  return described;
}

void WritePositions(const std::map<std::string, Positions>& deleted,
                    const std::function<void(const Batch&)>& write) {
  const std::vector<std::uint32_t> first_slot(kBatchRows);
  for (const auto& [path, positions] : deleted) {
    const StringRef text(path);
    for (std::size_t done = 0; done < positions.size(); done += kBatchRows) {
      write({std::min(kBatchRows, positions.size() - done),
             {{TypeKind::kString, reinterpret_cast<const std::byte*>(&text), first_slot.data(),
               nullptr, true},
              {TypeKind::kBigInt, reinterpret_cast<const std::byte*>(&positions[done])}}});
    }
  }
}

}  // namespace skep::iceberg
