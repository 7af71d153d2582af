#include "table/convert/converted_partition.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/transformed.h"
#include "format/iceberg/schema_json.h"
#include "format/losses.h"
#include "fs/memory_file.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "model/column_statistics.h"
#include "table/cbor.h"

namespace skep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileGroup, action, reason, files, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowDigest, rows, checksum)

namespace {

using iceberg::Json;

Json DescribeStorage(const Storage& storage) {
  return {Type::Struct(storage.columns).ToString(), storage.serde, storage.input_format,
          storage.serde_properties};
}

// Those that can change what a file is read as.
Properties ReadingSettings(const Settings& settings) {
  Properties chosen = settings.All();
  std::erase_if(chosen, [](const auto& one) {
    return std::ranges::none_of(
        std::array{"orc.", "parquet.", "avro.", "schema.evolution", "partition.name", "skep.text."},
        [&](const char* part) { return one.first.find(part) != std::string::npos; });
  });
  return chosen;
}

std::string ManifestOf(const iceberg::Metadata& target, const std::vector<iceberg::DataFile>& files,
                       bool of_deletes) {
  std::vector<iceberg::Entry> entries;
  for (const iceberg::DataFile& file : files) {
    if ((file.content != iceberg::Content::kData) == of_deletes) {
      entries.push_back({.file = file});
    }
  }
  return entries.empty() ? "" : iceberg::EncodeManifest(target, entries, {}).bytes;
}

}  // namespace

void AddGroup(std::vector<FileGroup>& groups, const FileGroup& more) {
  const auto same = std::ranges::find_if(groups, [&](const FileGroup& one) {
    return one.action == more.action && one.reason == more.reason;
  });
  FileGroup& group = same != groups.end() ? *same : groups.emplace_back(more.action, more.reason);
  group.files += more.files;
  group.bytes += more.bytes;
}

ConversionJournal::ConversionJournal(TableContext& context, const Table& table,
                                     const iceberg::Metadata& target, std::string directory)
    : context_(context), target_(target), directory_(std::move(directory)) {
  Properties properties = table.properties;
  EraseColumnStatistics(properties);
  properties.erase("transient_lastDdlTime");
  const Settings& settings = context.settings;
  definition_ = ToBytes({table.name.ToString(), table.created,
                         Type::Struct(table.AllColumns()).ToString(), properties, target.location,
                         target.properties, settings.Zone().name(), settings.Flag(kLossyWrites),
                         settings.Flag(kLossyRewrites), ReadingSettings(settings)});
  for (const FileInfo& file : context.fs.List(directory_).value_or(Listing())) {
    names_.emplace(BaseName(file.path));
  }
}

std::string ConversionJournal::NameFor(const Partition& partition,
                                       std::span<const FileSplit> files) const {
  Json inputs = {definition_, partition.name, DescribeStorage(*partition.storage)};
  for (const FileSplit& split : files) {
    // Skep never writes two objects under one name.
    const FileInfo file = IsObjectPath(split.path)
                              ? FileInfo{split.path}
                              : context_.fs.Stat(split.path).value_or(FileInfo());
    inputs.push_back({file, split.file_size});
  }
  if (!files.empty() && files[0].filter) {
    inputs.push_back(files[0].filter->DeleteFiles());
  }
  return fmt::format("{:016x}", std::hash<std::string>()(ToBytes(inputs)));
}

std::optional<ConvertedPartition> ConversionJournal::Load(const std::string& name) const {
  if (!names_.contains(name)) {
    return std::nullopt;
  }
  const std::string path = JoinPath(directory_, name);
  const Json record =
      Json::from_cbor(ReadStart(*context_.fs.Open(path)), true, /*allow_exceptions=*/false);
  if (!record.is_object() || record.value("version", "") != SKEP_VERSION) {
    return std::nullopt;
  }
  ConvertedPartition converted{.kept = record.at("kept"),
                               .mapping = iceberg::MappingFromJson(record.at("mapping")),
                               .groups = record.at("groups"),
                               .digest = record.at("digest")};
  for (const bool of_deletes : {false, true}) {
    MemoryFile manifest(path, record.at(of_deletes ? "deletes" : "data").get<std::string>());
    for (iceberg::Entry& entry :
         manifest.size() > 0
             ? iceberg::ReadManifest(manifest, {.has_deletes = of_deletes}, target_.spec(), {})
             : std::vector<iceberg::Entry>()) {
      converted.files.push_back(std::move(entry.file));
    }
  }
  return converted;
}

void ConversionJournal::Store(const std::string& name, const ConvertedPartition& converted) const {
  const std::string path = JoinPath(directory_, name);
  if (names_.contains(name)) {
    context_.fs.Remove(path);
  }
  const auto file = context_.fs.Create(path);
  file->Append(ToBytes({{"version", SKEP_VERSION},
                        {"kept", converted.kept},
                        {"mapping", iceberg::ToJson(converted.mapping)},
                        {"groups", converted.groups},
                        {"digest", converted.digest},
                        {"data", ManifestOf(target_, converted.files, false)},
                        {"deletes", ManifestOf(target_, converted.files, true)}}));
  file->Close();
}

}  // namespace skep
