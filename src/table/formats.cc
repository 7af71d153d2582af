#include "table/formats.h"

#include <fmt/format.h>

#include "format/losses.h"
#include "format/text/codec.h"
#include "fs/paths.h"
#include "layout/storage_formats.h"
#include "skep/error.h"

namespace skep {
namespace {

// ROW FORMAT SERDE alone leaves the input format that of text.
void RefuseMismatchedClasses(const Table& table, const Storage& storage) {
  for (const char* name : {"ORC", "PARQUET"}) {
    Storage usual;
    SetStoredAs(usual, name);
    if ((storage.serde == usual.serde) != (storage.input_format == usual.input_format)) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("the SerDe of {}, {}, does not go with its input format, {}",
                              table.name.ToString(), storage.serde, storage.input_format),
                  fmt::format("If its files are {1}: ALTER TABLE {0} SET FILEFORMAT {1};{2}",
                              table.name.ToString(), name,
                              table.IsPartitioned() ? " and likewise for each partition." : ""));
    }
  }
}

}  // namespace

const Format& FormatFor(const Table& table, const Storage& storage) {
  switch (FormatOf(storage)) {
    case FileFormat::kText:
      return TextFormat();
    case FileFormat::kOrc:
      return OrcFormat();
    case FileFormat::kParquet:
      return ParquetFormat();
    case FileFormat::kOther:
      break;
  }
  RefuseMismatchedClasses(table, storage);
  throw Error(
      ErrorCode::kUnsupported,
      fmt::format("{} is stored as {}, which Skep cannot read or write", table.name.ToString(),
                  FormatName(storage)),
      "Skep handles text (delimited, CSV, JSON or by regular expression), ORC and Parquet.");
}

FileSchema SchemaFor(const Table& table, const Storage& storage, const Settings& settings) {
  FileSchema schema{table.name.ToString(), storage.columns, table.properties, settings};
  schema.properties.insert(storage.serde_properties.begin(), storage.serde_properties.end());
  if (table.kind == TableKind::kDirectory) {
    schema.properties.emplace(kExportProperty, "true");
  } else if (table.id == TableId{}) {
    schema.properties.emplace(kNewTableProperty, "true");
  }
  for (const Field& column : table.partition_columns) {
    schema.properties.emplace(PartitionColumnProperty(column.name), "true");
  }
  schema.serde = FindTextSerde(storage.serde).value_or(TextSerde::kDelimited);
  return schema;
}

FileSchema SchemaForReading(const Table& table, const Storage& storage, const Settings& settings) {
  FileSchema schema = SchemaFor(table, storage, settings);
  if (FormatOf(storage) != FileFormat::kText) {
    schema.columns = table.storage.columns;
  }
  return schema;
}

std::int64_t TargetFileSize(const Storage& storage, const Settings& settings) {
  return storage.bucketing.count > 0 ? INT64_MAX : settings.Number("skep.write.target.file.size");
}

std::string NewFileExtension(const Table& table, const Storage& storage, const FileSchema& schema) {
  const std::string needed = FormatFor(table, storage).Extension(schema);
  const std::string asked = schema.settings.Text("hive.output.file.extension");
  if (needed.empty() && FormatOf(storage) == FileFormat::kText &&
      text::CodecOfFile(asked) != text::Codec::kNone) {
    throw Error(ErrorCode::kInvalid,
                "hive.output.file.extension is " + asked + ", and the text is not compressed",
                "Such a file could not be read. SET hive.exec.compress.output=true and the "
                "codec, or choose another extension.");
  }
  return asked.ends_with(needed) ? asked : asked + needed;
}

const std::string& StagingHome(const Table& table, const Partition& partition) {
  return IsWithin(partition.location, table.location) ? table.location : partition.location;
}

}  // namespace skep
