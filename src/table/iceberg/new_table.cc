#include "table/iceberg/new_table.h"

#include <fmt/format.h>

#include "base/process.h"
#include "base/strings.h"
#include "format/iceberg/single_values.h"
#include "fs/paths.h"
#include "model/declared_format.h"
#include "table/iceberg/metadata_files.h"

namespace skep::iceberg {

void SetProperty(Metadata& metadata, Table& record, const std::string& key,
                 const std::string& value) {
  if (key == kFormatVersionProperty) {
    if (value != std::to_string(kWrittenVersion) || metadata.format_version > kWrittenVersion) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("Skep writes only version {} of Iceberg's format", kWrittenVersion));
    }
    metadata.format_version = kWrittenVersion;
    metadata.uuid = metadata.uuid.empty() ? RandomUuid() : metadata.uuid;
  } else if (key == "transactional" && EqualsIgnoreCase(value, "true")) {
    throw Error(ErrorCode::kInvalid,
                "an Iceberg table has transactions of its own, and cannot be 'transactional'");
  } else if (key == kFileFormatProperty) {
    FormatNamed(value);
    metadata.properties[key] = ToLower(value);
  } else {
    (IsCatalogProperty(key) ? record.properties : metadata.properties)[key] = value;
  }
}

Table NewIcebergTable(Table table, const std::vector<PartitionTerm>& partitioning) {
  const auto metadata = std::make_shared<Metadata>();
  metadata->uuid = RandomUuid();
  metadata->location = LocationUri(table.location);
  Schema& schema =
      metadata->schemas.emplace_back(NewSchema(table.storage.columns, metadata->last_column_id));
  for (const Constraint& constraint : table.constraints) {
    if (constraint.kind == Constraint::Kind::kNotNull && constraint.enabled) {
      schema.row.members[FindField(schema.columns, constraint.columns.at(0)).value()].required =
          true;
    }
  }
  SetPartitioning(*metadata, partitioning);
  // As Hive 4 has them. Without the first, other engines take the table's Hive classes away.
  metadata->properties = {{"engine.hive.enabled", "true"},
                          {"write.delete.mode", "merge-on-read"},
                          {"write.update.mode", "merge-on-read"},
                          {"write.merge.mode", "merge-on-read"}};
  SetProperty(*metadata, table, kFileFormatProperty, FormatName(table.storage));
  if (!table.properties.contains("parquet.compression")) {
    metadata->properties["write.parquet.compression-codec"] = "zstd";
  }
  for (const auto& [key, value] : std::exchange(table.properties, {})) {
    SetProperty(*metadata, table, key, value);
  }
  table.properties["table_type"] = "ICEBERG";
  const Paths paths{metadata->location, table.location};
  Version version = CurrentVersion(table.name.ToString(), metadata, paths);
  return WithVersion(std::move(table), std::move(version));
}

}  // namespace skep::iceberg
