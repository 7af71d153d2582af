// Writing the manifests and manifest lists of version 2. Each schema here is followed by the code
// that encodes its fields, in the same order.
#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "format/avro/container.h"
#include "format/iceberg/manifest_fields.h"
#include "format/iceberg/manifests.h"
#include "format/iceberg/schema_json.h"
#include "format/iceberg/single_values.h"
#include "skep/error.h"
#include "types/datetime.h"
#include "types/decimal.h"

namespace skep::iceberg {
namespace {

using avro::AppendBytes;
using avro::AppendLong;

Json Required(int id, std::string_view name, const Json& type) {
  return {{"name", name}, {"type", type}, {"field-id", id}};
}

Json Nullable(int id, std::string_view name, const Json& type) {
  Json member = Required(id, name, Json::array({"null", type}));
  member["default"] = nullptr;
  return member;
}

Json Record(std::string_view name, const std::vector<Json>& fields) {
  return {{"type", "record"}, {"name", name}, {"fields", fields}};
}

Json ArrayOf(int element_id, const Json& items) {
  return {{"type", "array"}, {"items", items}, {"element-id", element_id}};
}

// The value's id follows the key's.
Json ByColumn(int key_id, std::string_view value_type) {
  const Json pair =
      Record(fmt::format("k{}_v{}", key_id, key_id + 1),
             {Required(key_id, "key", "int"), Required(key_id + 1, "value", value_type)});
  return {{"type", "array"}, {"items", pair}, {"logicalType", "map"}};
}

void Append(std::string& out, std::int64_t number) {
  AppendLong(out, number);
}

void Append(std::string& out, const std::string& bytes) {
  AppendBytes(out, bytes);
}

template <class T>
void AppendOptional(std::string& out, const std::optional<T>& value) {
  AppendLong(out, value ? 1 : 0);
  if (value) {
    Append(out, *value);
  }
}

// One with no items is written as null.
template <class Items, class AppendItem>
void AppendArray(std::string& out, Items&& items, const AppendItem& append) {
  const auto count = std::ranges::distance(items);
  AppendLong(out, count > 0 ? 1 : 0);
  if (count > 0) {
    AppendLong(out, count);
    std::ranges::for_each(items, append);
    AppendLong(out, 0);
  }
}

template <class Item, class AppendItem>
std::string EncodeFile(const Json& schema, Properties header, std::span<const Item> items,
                       const AppendItem& append) {
  constexpr std::size_t kBlockSize = 256 << 10;
  header[std::string(avro::kSchemaKey)] = TextOf(schema);
  header["format-version"] = std::to_string(kWrittenVersion);
  const avro::FileEncoder encoder(avro::Codec::kDeflate);
  std::string bytes = encoder.EncodeHeader(std::move(header));
  std::string block;
  std::int64_t rows = 0;
  for (const Item& item : items) {
    append(block, item);
    ++rows;
    if (block.size() >= kBlockSize || &item == &items.back()) {
      bytes += encoder.EncodeBlock(std::exchange(rows, 0), std::exchange(block, {}));
    }
  }
  return bytes;
}

std::size_t DecimalWidth(const Type& type) {
  return DecimalBytes(PowerOfTen(type.precision()) - 1).size();
}

Json PartitionType(const PartitionField& partition) {
  const Type& type = partition.type;
  const auto fixed = [&](std::size_t size) {
    return Json{{"type", "fixed"}, {"name", fmt::format("fixed_{}", partition.id)}, {"size", size}};
  };
  Json json;
  switch (type.kind()) {
    case TypeKind::kDate:
      return {{"type", "int"}, {"logicalType", "date"}};
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz:
      return {{"type", "long"},
              {"logicalType", "timestamp-micros"},
              {"adjust-to-utc", type.kind() == TypeKind::kTimestampLocalTz}};
    case TypeKind::kBigInt:
      return partition.form.kind == FieldId::Kind::kTime
                 ? Json{{"type", "long"}, {"logicalType", "time-micros"}}
                 : Json("long");
    case TypeKind::kDecimal:
      json = fixed(DecimalWidth(type));
      json.update(
          {{"logicalType", "decimal"}, {"precision", type.precision()}, {"scale", type.scale()}});
      return json;
    case TypeKind::kBinary:
      json = partition.form.size > 0 ? fixed(partition.form.size) : Json("bytes");
      if (partition.form.kind == FieldId::Kind::kUuid) {
        json["logicalType"] = "uuid";
      }
      return json;
    case TypeKind::kVoid:
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("Skep does not know the partition transform {} of {}",
                              partition.transform.text, partition.name));
    default:
      return type.ToString();
  }
}

void AppendPartitionValue(std::string& out, const PartitionField& partition, const Value& value) {
  const Type& type = partition.type;
  AppendLong(out, value.is_null() ? 0 : 1);
  if (value.is_null()) {
    return;
  }
  if (type == TypeKind::kBoolean || type.IsFloating() || partition.form.size > 0) {
    out += ToBytes(value, type);
  } else if (type.kind() == TypeKind::kDecimal) {
    out += DecimalBytes(value.integer(), DecimalWidth(type));
  } else if (type.physical() == Physical::kString) {
    AppendBytes(out, value.string());
  } else {
    AppendLong(out,
               type.physical() == Physical::kInt128 ? MicrosOf(value.integer()) : value.int64());
  }
}

Json EntrySchema(const PartitionSpec& spec) {
  std::vector<Json> partition;
  partition.reserve(spec.fields.size());
  for (const PartitionField& one : spec.fields) {
    partition.push_back(Nullable(one.id, avro::ValidName(one.name), PartitionType(one)));
  }
  const Json file =
      Record("r2", {Required(field::kContent, "content", "int"),
                    Required(field::kPath, "file_path", "string"),
                    Required(field::kFormat, "file_format", "string"),
                    Required(field::kPartition, "partition", Record("r102", partition)),
                    Required(field::kRecordCount, "record_count", "long"),
                    Required(field::kFileSize, "file_size_in_bytes", "long"),
                    Nullable(field::kColumnSizes, "column_sizes", ByColumn(117, "long")),
                    Nullable(field::kValueCounts, "value_counts", ByColumn(119, "long")),
                    Nullable(field::kNullCounts, "null_value_counts", ByColumn(121, "long")),
                    Nullable(field::kNanCounts, "nan_value_counts", ByColumn(138, "long")),
                    Nullable(field::kLowerBounds, "lower_bounds", ByColumn(126, "bytes")),
                    Nullable(field::kUpperBounds, "upper_bounds", ByColumn(129, "bytes")),
                    Nullable(field::kKeyMetadata, "key_metadata", "bytes"),
                    Nullable(field::kSplitOffsets, "split_offsets", ArrayOf(133, "long")),
                    Nullable(field::kEqualityIds, "equality_ids", ArrayOf(136, "int")),
                    Nullable(field::kSortOrder, "sort_order_id", "int"),
                    Nullable(field::kReferencedFile, "referenced_data_file", "string")});
  return Record("manifest_entry", {Required(field::kStatus, "status", "int"),
                                   Nullable(field::kSnapshot, "snapshot_id", "long"),
                                   Nullable(field::kSequence, "sequence_number", "long"),
                                   Nullable(field::kFileSequence, "file_sequence_number", "long"),
                                   Required(field::kDataFile, "data_file", file)});
}

void AppendEntry(std::string& out, const Entry& entry, const PartitionSpec& spec) {
  const DataFile& file = entry.file;
  AppendLong(out, static_cast<int>(entry.status));
  AppendOptional(out, entry.snapshot);
  AppendOptional(out, entry.sequence);
  AppendOptional(out, entry.file_sequence);
  AppendLong(out, static_cast<int>(file.content));
  AppendBytes(out, file.path);
  AppendBytes(out, file.format);
  for (std::size_t i = 0; i < spec.fields.size(); ++i) {
    AppendPartitionValue(out, spec.fields[i], file.partition[i]);
  }
  AppendLong(out, file.rows);
  AppendLong(out, file.size);
  const auto by_column = [&](auto member) {
    const auto is_known = [&](const ColumnMetrics& one) { return (one.*member).has_value(); };
    AppendArray(out, file.metrics | std::views::filter(is_known), [&](const ColumnMetrics& one) {
      AppendLong(out, one.id);
      Append(out, *(one.*member));
    });
  };
  by_column(&ColumnMetrics::size);
  by_column(&ColumnMetrics::values);
  by_column(&ColumnMetrics::nulls);
  by_column(&ColumnMetrics::nans);
  by_column(&ColumnMetrics::lower);
  by_column(&ColumnMetrics::upper);
  AppendOptional<std::string>(out, std::nullopt);
  AppendArray(out, file.split_offsets, [&](std::int64_t offset) { AppendLong(out, offset); });
  AppendArray(out, file.equality_ids, [&](int id) { AppendLong(out, id); });
  AppendOptional(out, file.sort_order);
  AppendOptional(out,
                 file.referenced_file.empty() ? std::nullopt : std::optional(file.referenced_file));
}

FieldSummary Summarize(std::span<const Entry> entries, std::size_t index, const Type& type) {
  FieldSummary summary{.has_nan = false};
  std::vector<Value> values;
  for (const Entry& entry : entries) {
    const Value& value = entry.file.partition[index];
    if (value.is_null()) {
      summary.has_null = true;
    } else if (type.IsFloating() && std::isnan(value.real())) {
      summary.has_nan = true;
    } else {
      values.push_back(value);
    }
  }
  if (!values.empty()) {
    const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
    std::tie(summary.lower, summary.upper) = BoundsOf(*lowest, *highest, type);
  }
  return summary;
}

Json ManifestSchema() {
  const Json summary = Record("r508", {Required(field::kContainsNull, "contains_null", "boolean"),
                                       Nullable(field::kContainsNan, "contains_nan", "boolean"),
                                       Nullable(field::kLowerBound, "lower_bound", "bytes"),
                                       Nullable(field::kUpperBound, "upper_bound", "bytes")});
  return Record("manifest_file",
                {Required(field::kManifestPath, "manifest_path", "string"),
                 Required(field::kManifestLength, "manifest_length", "long"),
                 Required(field::kSpecId, "partition_spec_id", "int"),
                 Required(field::kManifestContent, "content", "int"),
                 Required(field::kManifestSequence, "sequence_number", "long"),
                 Required(field::kMinSequence, "min_sequence_number", "long"),
                 Required(field::kAddedSnapshot, "added_snapshot_id", "long"),
                 Required(field::kAddedFiles, "added_files_count", "int"),
                 Required(field::kExistingFiles, "existing_files_count", "int"),
                 Required(field::kDeletedFiles, "deleted_files_count", "int"),
                 Required(field::kAddedRows, "added_rows_count", "long"),
                 Required(field::kExistingRows, "existing_rows_count", "long"),
                 Required(field::kDeletedRows, "deleted_rows_count", "long"),
                 Nullable(field::kPartitions, "partitions", ArrayOf(field::kSummary, summary))});
}

void AppendManifest(std::string& out, const Manifest& manifest) {
  AppendBytes(out, manifest.path);
  for (const std::int64_t number : std::initializer_list<std::int64_t>{
           manifest.size, manifest.spec_id, manifest.has_deletes ? 1 : 0, manifest.sequence,
           manifest.min_sequence, manifest.added_by}) {
    AppendLong(out, number);
  }
  for (const auto* counts : {&manifest.files, &manifest.rows}) {
    for (const Status status : {Status::kAdded, Status::kExisting, Status::kDeleted}) {
      AppendLong(out, counts->at(static_cast<std::size_t>(status)).value());
    }
  }
  // Some readers need the array even if it is empty.
  AppendLong(out, 1);
  for (const FieldSummary& summary : manifest.partitions) {
    AppendLong(out, 1);
    out += static_cast<char>(summary.has_null);
    AppendLong(out, summary.has_nan ? 1 : 0);
    if (summary.has_nan) {
      out += static_cast<char>(*summary.has_nan);
    }
    AppendOptional(out, summary.lower);
    AppendOptional(out, summary.upper);
  }
  AppendLong(out, 0);
}

}  // namespace

EncodedManifest EncodeManifest(const Metadata& metadata, std::span<const Entry> entries,
                               const Snapshot& snapshot) {
  const PartitionSpec& spec = metadata.SpecById(entries[0].file.spec_id);
  Manifest manifest{.spec_id = spec.id,
                    .has_deletes = entries[0].file.content != Content::kData,
                    .sequence = snapshot.sequence,
                    .min_sequence = snapshot.sequence,
                    .added_by = snapshot.id,
                    .files = {0, 0, 0},
                    .rows = {0, 0, 0}};
  for (const Entry& entry : entries) {
    const auto status = static_cast<std::size_t>(entry.status);
    *manifest.files.at(status) += 1;
    *manifest.rows.at(status) += entry.file.rows;
    if (entry.status != Status::kDeleted && entry.sequence) {
      manifest.min_sequence = std::min(manifest.min_sequence, *entry.sequence);
    }
  }
  for (std::size_t i = 0; i < spec.fields.size(); ++i) {
    manifest.partitions.push_back(Summarize(entries, i, spec.fields[i].type));
  }
  std::string bytes = EncodeFile(
      EntrySchema(spec),
      {{"schema", TextOf(ToJson(metadata.schema()))},
       {"schema-id", std::to_string(metadata.schema_id)},
       {"partition-spec", TextOf(ToJson(spec.fields))},
       {"partition-spec-id", std::to_string(spec.id)},
       {"content", manifest.has_deletes ? "deletes" : "data"}},
      entries, [&](std::string& out, const Entry& entry) { AppendEntry(out, entry, spec); });
  manifest.size = std::ssize(bytes);
  return {std::move(bytes), std::move(manifest)};
}

std::string EncodeManifestList(std::span<const Manifest> manifests, const Snapshot& snapshot) {
  return EncodeFile(
      ManifestSchema(),
      {{"snapshot-id", std::to_string(snapshot.id)},
       {"parent-snapshot-id", snapshot.parent ? std::to_string(*snapshot.parent) : "null"},
       {"sequence-number", std::to_string(snapshot.sequence)}},
      manifests, AppendManifest);
}

}  // namespace skep::iceberg
