// Reading metadata files of versions 1 to 3, and writing those of version 2.
#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/iceberg/metadata.h"
#include "format/iceberg/schema_json.h"
#include "format/text/byte_stream.h"
#include "fs/trees.h"
#include "skep/error.h"

namespace skep::iceberg {
namespace {

constexpr int kNewestVersion = 3;
constexpr std::size_t kLargestMetadata = std::size_t{1} << 30;
constexpr std::array kStatisticsKeys = {"statistics", "partition-statistics"};

std::string ReadJsonText(InputFile& file) {
  const bool is_gzip = ReadStart(file, 2) == "\x1F\x8B";
  const auto content = text::OpenContent(file, is_gzip ? text::Codec::kGzip : text::Codec::kNone);
  std::string json;
  for (std::size_t size = 0; size == json.size() && size < kLargestMetadata;) {
    json.resize(std::min<std::size_t>(2 * size + file.size() + 1, kLargestMetadata));
    size += content->Read(std::span(json).subspan(size));
    if (size < json.size()) {
      json.resize(size);
      return json;
    }
  }
  throw Error(ErrorCode::kLimitExceeded, file.path() + " holds more than a gigabyte of metadata");
}

// Removes a member. One that is missing is null.
Json Take(Json& object, const char* key) {
  Json member = std::move(object[key]);
  object.erase(key);
  return member;
}

template <class T>
T Or(const Json& json, const T& otherwise) {
  return json.is_null() ? otherwise : json.get<T>();
}

template <class T>
std::optional<T> Optional(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? std::nullopt : std::optional(found->get<T>());
}

void PutIfAny(Json& object, const char* key, const auto& optional) {
  if (optional) {
    object[key] = *optional;
  }
}

Properties PropertiesFrom(const Json& json) {
  Properties properties;
  for (const auto& [key, value] : json.items()) {
    properties[key] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return properties;
}

Snapshot SnapshotFromJson(const Json& json) {
  const bool is_inline = !json.contains("manifest-list");
  return {
      json.at("snapshot-id"),
      Optional<SnapshotId>(json, "parent-snapshot-id"),
      json.value("sequence-number", std::int64_t{0}),
      json.at("timestamp-ms"),
      json.value("manifest-list", ""),
      is_inline ? json.at("manifests").get<std::vector<std::string>>() : std::vector<std::string>(),
      PropertiesFrom(json.value("summary", Json())),
      Optional<int>(json, "schema-id")};
}

Json SnapshotToJson(const Snapshot& snapshot) {
  if (snapshot.manifest_list.empty()) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("snapshot {} has no manifest list, which version 2 needs", snapshot.id),
                "Expire it with the engine that made the table.");
  }
  Json json = {{"snapshot-id", snapshot.id},
               {"sequence-number", snapshot.sequence},
               {"timestamp-ms", snapshot.time},
               {"manifest-list", snapshot.manifest_list}};
  PutIfAny(json, "parent-snapshot-id", snapshot.parent);
  PutIfAny(json, "schema-id", snapshot.schema_id);
  if (!snapshot.summary.empty()) {
    json["summary"] = snapshot.summary;
  }
  return json;
}

// Version 1 may have only a single schema and spec, under other names.
void TakeDefinitions(Json& json, Metadata& metadata) {
  const Json only_schema = Take(json, "schema");
  const Json only_spec = Take(json, "partition-spec");
  metadata.schemas =
      Transformed(Or(Take(json, "schemas"), Json::array({only_schema})), SchemaFromJson);
  metadata.schema_id = Or(Take(json, "current-schema-id"), metadata.schemas.at(0).id);
  const Json specs = Json::array({Json{{"spec-id", 0}, {"fields", only_spec}}});
  for (const Json& spec : Or(Take(json, "partition-specs"), specs)) {
    metadata.specs.push_back({spec.at("spec-id"), PartitionFieldsFromJson(spec.at("fields"))});
    for (const PartitionField& field : metadata.specs.back().fields) {
      metadata.last_partition_id = std::max(metadata.last_partition_id, field.id);
    }
  }
  metadata.spec_id = Or(Take(json, "default-spec-id"), 0);
  metadata.last_column_id = Take(json, "last-column-id");
  metadata.last_partition_id = Or(Take(json, "last-partition-id"), metadata.last_partition_id);
  metadata.BindSpecs();
}

void TakeHistory(Json& json, Metadata& metadata) {
  for (const Json& one : Take(json, "snapshots")) {
    Snapshot snapshot = SnapshotFromJson(one);
    metadata.snapshots.emplace(snapshot.id, std::move(snapshot));
  }
  const Json references = Take(json, "refs");
  for (const auto& [name, one] : references.items()) {
    metadata.references[name] = {one.at("snapshot-id"), one.at("type") == "branch",
                                 Optional<std::int64_t>(one, "max-ref-age-ms"),
                                 Optional<std::int64_t>(one, "max-snapshot-age-ms"),
                                 Optional<std::int64_t>(one, "min-snapshots-to-keep")};
  }
  if (const auto current = Or<SnapshotId>(Take(json, "current-snapshot-id"), -1); current != -1) {
    metadata.references[kMainBranch].snapshot = current;
  }
  for (const auto& [name, reference] : metadata.references) {
    if (!metadata.snapshots.contains(reference.snapshot)) {
      throw std::out_of_range(fmt::format("it lacks snapshot {} of {}", reference.snapshot, name));
    }
  }
  for (const Json& entry : Take(json, "snapshot-log")) {
    metadata.snapshot_log.emplace_back(entry.at("timestamp-ms"), entry.at("snapshot-id"));
  }
  for (const Json& entry : Take(json, "metadata-log")) {
    metadata.metadata_log.emplace_back(entry.at("timestamp-ms"), entry.at("metadata-file"));
  }
}

void NoteOthers(const Json& json, Metadata& metadata) {
  for (const Json& order : json.value("sort-orders", Json())) {
    if (order.at("order-id") == json.value("default-sort-order-id", 0)) {
      for (const Json& field : order.at("fields")) {
        metadata.sorted_by.insert(field.value("source-id", 0));
      }
    }
  }
  for (const char* key : kStatisticsKeys) {
    for (const Json& file : json.value(key, Json())) {
      metadata.statistics_files.emplace(file.at("snapshot-id"), file.at("statistics-path"));
    }
  }
  metadata.others = json.dump();
}

Metadata MetadataFromJson(Json json, const std::string& path) {
  if (!json.contains("format-version")) {
    throw Error(ErrorCode::kCorruptFile, path + " is not the metadata of an Iceberg table");
  }
  Metadata metadata{.format_version = Take(json, "format-version")};
  if (metadata.format_version < 1 || metadata.format_version > kNewestVersion) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("{} is of Iceberg's format version {}, and Skep reads 1 to {}", path,
                            metadata.format_version, kNewestVersion));
  }
  metadata.uuid = Or<std::string>(Take(json, "table-uuid"), "");
  metadata.location = Take(json, "location");
  metadata.last_sequence = Or<std::int64_t>(Take(json, "last-sequence-number"), 0);
  metadata.last_updated = Take(json, "last-updated-ms");
  metadata.properties = PropertiesFrom(Take(json, "properties"));
  TakeDefinitions(json, metadata);
  TakeHistory(json, metadata);
  NoteOthers(json, metadata);
  return metadata;
}

// Without the library's "[json.exception...]".
std::string_view CauseOf(const std::exception& failure) {
  const std::string_view cause = failure.what();
  return cause.starts_with('[') ? cause.substr(cause.find(' ') + 1) : cause;
}

Json OthersOf(const Metadata& metadata) {
  Json json = Json::parse(metadata.others);
  if (!json.contains("sort-orders")) {
    json["sort-orders"] = Json::array({Json{{"order-id", 0}, {"fields", Json::array()}}});
    json["default-sort-order-id"] = 0;
  }
  for (const char* key : kStatisticsKeys) {
    if (json.contains(key) && json[key].is_array()) {
      std::erase_if(json[key].get_ref<Json::array_t&>(), [&](const Json& file) {
        return !metadata.snapshots.contains(file.at("snapshot-id"));
      });
    }
  }
  return json;
}

}  // namespace

Metadata ReadMetadata(InputFile& file) {
  const auto corrupt = [&](const std::exception& failure) {
    return Error(ErrorCode::kCorruptFile, fmt::format("cannot read {} as Iceberg's metadata: {}",
                                                      file.path(), CauseOf(failure)));
  };
  try {
    return MetadataFromJson(ParseJson(ReadJsonText(file)), file.path());
  } catch (const Json::exception& failure) {
    throw corrupt(failure);
  } catch (const std::out_of_range& failure) {
    throw corrupt(failure);
  }
}

std::string EncodeMetadata(const Metadata& metadata) {
  Check(metadata.format_version == kWrittenVersion, "only one version of Iceberg is written");
  Json json = OthersOf(metadata);
  const Snapshot* current = metadata.Head(kMainBranch);
  json.update({{"format-version", kWrittenVersion},
               {"table-uuid", metadata.uuid},
               {"location", metadata.location},
               {"last-sequence-number", metadata.last_sequence},
               {"last-updated-ms", metadata.last_updated},
               {"last-column-id", metadata.last_column_id},
               {"current-schema-id", metadata.schema_id},
               {"default-spec-id", metadata.spec_id},
               {"last-partition-id", metadata.last_partition_id},
               {"properties", metadata.properties},
               {"current-snapshot-id", current != nullptr ? current->id : -1},
               {"refs", Json::object()}});
  json["schemas"] = Transformed(metadata.schemas, [](const Schema& one) { return ToJson(one); });
  json["partition-specs"] = Transformed(metadata.specs, [](const PartitionSpec& spec) {
    return Json{{"spec-id", spec.id}, {"fields", ToJson(spec.fields)}};
  });
  auto snapshots = Transformed(metadata.snapshots, [](const auto& one) { return &one.second; });
  std::ranges::sort(snapshots, {},
                    [](const Snapshot* one) { return std::pair(one->sequence, one->time); });
  json["snapshots"] =
      Transformed(snapshots, [](const Snapshot* one) { return SnapshotToJson(*one); });
  for (const auto& [name, reference] : metadata.references) {
    Json& one = json["refs"][name] = {{"snapshot-id", reference.snapshot},
                                      {"type", reference.is_branch ? "branch" : "tag"}};
    PutIfAny(one, "max-ref-age-ms", reference.max_age);
    PutIfAny(one, "max-snapshot-age-ms", reference.max_snapshot_age);
    PutIfAny(one, "min-snapshots-to-keep", reference.min_snapshots);
  }
  json["snapshot-log"] = Transformed(metadata.snapshot_log, [](const auto& entry) {
    return Json{{"timestamp-ms", entry.first}, {"snapshot-id", entry.second}};
  });
  json["metadata-log"] = Transformed(metadata.metadata_log, [](const auto& entry) {
    return Json{{"timestamp-ms", entry.first}, {"metadata-file", entry.second}};
  });
  return TextOf(json);
}

std::optional<std::vector<MappedName>> Metadata::NameMapping() const {
  const std::optional<std::string> text = FindProperty(properties, kNameMappingProperty);
  try {
    return text ? std::optional(MappingFromJson(ParseJson(*text))) : std::nullopt;
  } catch (const Json::exception& failure) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} is malformed: {}", kNameMappingProperty, CauseOf(failure)));
  }
}

void Metadata::SetNameMapping(const std::vector<MappedName>& mapping) {
  properties[kNameMappingProperty] = TextOf(ToJson(mapping));
}

}  // namespace skep::iceberg
