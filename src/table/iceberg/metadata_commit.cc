#include "table/iceberg/metadata_commit.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "format/iceberg/history.h"
#include "fs/paths.h"
#include "model/declared_format.h"
#include "table/iceberg/data_sink.h"
#include "table/iceberg/metadata_files.h"

namespace skep::iceberg {
namespace {

constexpr std::string_view kHandlerPackage = "org.apache.iceberg.mr.hive.HiveIceberg";

Table RecordOf(TableContext& context, const Table& opened) {
  if (opened.id == TableId{}) {
    Table record = opened;
    record.version = nullptr;
    return record;
  }
  const std::optional<Table> record = context.catalog.FindTable(opened.name);
  if (!record || record->id != opened.id || !IsIceberg(*record)) {
    ThrowConflict(VersionOf(opened), "dropped or replaced it");
  }
  return *record;
}

Table Reopened(TableContext& context, const Table& opened, const Table& record) {
  const Version& before = VersionOf(opened);
  const auto pointer = [](const Table& table) {
    return FindProperty(table.properties, kMetadataLocationProperty);
  };
  if (pointer(record) == pointer(opened)) {
    return opened;
  }
  Table now = OpenTable(context, record);
  const Metadata& metadata = *VersionOf(now).metadata;
  if (metadata.uuid != before.metadata->uuid ||
      metadata.format_version != before.metadata->format_version ||
      metadata.location != before.metadata->location) {
    ThrowConflict(before, "replaced, moved or upgraded it");
  }
  return now;
}

}  // namespace

void FileChanges::RemoveIf(const FilePlan& plan, const std::function<bool(const DataFile&)>& goes) {
  const auto consider = [&](const ListedFile& listed) {
    if (goes(listed.file)) {
      removed[plan.manifests[listed.manifest].path].insert(listed.file.path);
    }
  };
  std::ranges::for_each(plan.tasks, consider);
  for (const DeletePtr& deletes : plan.deletes) {
    consider(*deletes);
  }
}

void CheckMayWrite(const Table& table) {
  const std::string name = table.name.ToString();
  if (table.foreign) {
    throw Error(ErrorCode::kInvalid,
                name + " is read-only, because it was attached, and another catalog may own it",
                fmt::format("If nothing else writes it any more: ALTER TABLE {} SET TBLPROPERTIES "
                            "('skep.adopt'='true').",
                            name));
  }
  if (!table.version) {
    return;
  }
  if (table.version->rows || VersionOf(table).branch.empty()) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("only {} itself and its branches can be written to", name));
  }
  const Metadata& metadata = *VersionOf(table).metadata;
  if (metadata.format_version != kWrittenVersion) {
    throw Error(
        ErrorCode::kUnsupported,
        fmt::format("{} is of Iceberg's format version {}, and Skep writes only version {}", name,
                    metadata.format_version, kWrittenVersion),
        metadata.format_version < kWrittenVersion
            ? fmt::format("Upgrade it: ALTER TABLE {} SET TBLPROPERTIES ('format-version'='2').",
                          name)
            : "");
  }
  if (metadata.properties.contains("write.location-provider.impl")) {
    throw Error(ErrorCode::kUnsupported,
                name + " has write.location-provider.impl, a Java class that Skep cannot run");
  }
}

void ThrowConflict(const Version& version, std::string_view what) {
  throw Error(ErrorCode::kWriteConflict,
              fmt::format("write conflict on {}: another writer has {}", version.table, what),
              "This statement changed nothing. Run it again.");
}

MetadataCommit::MetadataCommit(TableContext& context, Publication& publication, const Table& opened)
    : context_(context),
      publication_(publication),
      record_(RecordOf(context, opened)),
      table_(Reopened(context, opened, record_)),
      metadata_(*version().metadata) {}

std::string MetadataCommit::Put(const std::string& name, std::string_view bytes) {
  const std::string directory = MetadataDirectory(version());
  StagedFile file{.name = name};
  const auto output = publication_.Create(PlaceOf(version(), directory), file);
  output->Append(bytes);
  output->Close();
  PlanMove(publication_, file, directory);
  return JoinPath(directory, file.name);
}

void MetadataCommit::AddSnapshot(const std::string& branch, FileChanges changes) {
  iceberg::AddSnapshot(context_, version(), metadata_, branch, std::move(changes),
                       std::bind_front(&MetadataCommit::Put, this));
}

// The catalog knows only tables' locations, so it could not keep another from deleting such files.
void MetadataCommit::CheckNewDirectories() {
  const Version& before = version();
  for (const char* key : {"write.data.path", "write.folder-storage.path", "write.metadata.path"}) {
    const std::optional<std::string> given = FindProperty(metadata_.properties, key);
    if (!given || (!before.metadata_file.empty() &&
                   given == FindProperty(before.metadata->properties, key))) {
      continue;
    }
    const Ruling ruling = publication_.rule().Judge(before.paths.Resolve(*given), Extent::kContents,
                                                    Owner::OfTable(record_));
    if (ruling.is_shared) {
      throw Error(ErrorCode::kInvalidPath,
                  fmt::format("will not take that {}, because {}", key, ruling.reason));
    }
  }
}

Table MetadataCommit::Plan() {
  constexpr std::int64_t kUsualLogLength = 100;
  CheckNewDirectories();
  const Version& before = version();
  if (!before.metadata_file.empty()) {
    auto& log = metadata_.metadata_log;
    log.emplace_back(metadata_.last_updated, before.paths.Record(before.metadata_file));
    const std::int64_t most = std::max<std::int64_t>(
        metadata_.Number("write.metadata.previous-versions-max", kUsualLogLength), 1);
    log.erase(log.begin(), log.end() - std::min(most, std::ssize(log)));
  }
  metadata_.last_updated = NextTime(metadata_);
  const std::string path = Put(NextMetadataName(before.metadata_file), EncodeMetadata(metadata_));
  for (const auto& [key, value] : before.metadata->properties) {
    if (!IsCatalogProperty(key)) {
      record_.properties.erase(key);
    }
  }
  const std::string expected =
      FindProperty(record_.properties, kMetadataLocationProperty).value_or("");
  DescribeInCatalog(record_, metadata_, path);
  if (!expected.empty()) {
    record_.properties[kPreviousLocationProperty] = expected;
  }
  publication_.Change(PutTable{record_, expected});
  return record_;
}

void DescribeInCatalog(Table& record, const Metadata& metadata, const std::string& metadata_file) {
  // Hive 4 has no managed tables but transactional ones.
  if (record.kind == TableKind::kManaged) {
    record.kind = TableKind::kExternal;
    record.properties.emplace("external.table.purge", "TRUE");
  }
  for (const auto& [key, value] : metadata.properties) {
    if (!IsCatalogProperty(key)) {
      record.properties[key] = value;
    }
  }
  if (const auto collects = FindProperty(metadata.properties, "gc.enabled")) {
    record.properties["external.table.purge"] = *collects;
  }
  record.properties.erase(kFormatVersionProperty);
  record.properties["table_type"] = "ICEBERG";
  record.properties[kMetadataLocationProperty] = LocationUri(metadata_file);
  record.properties["uuid"] = metadata.uuid;
  // Other engines keep these up to date, and would be misled by old ones.
  std::erase_if(record.properties, [](const auto& property) {
    const std::string& key = property.first;
    return key.starts_with("current-snapshot-") || key == "current-schema" ||
           key == "snapshot-count" || key == "default-partition-spec" || key == "metadata_hash";
  });
  if (const Snapshot* head = metadata.Head(kMainBranch)) {
    record.properties["current-snapshot-id"] = std::to_string(head->id);
  }
  if (record.id == TableId{}) {
    record.properties["storage_handler"] = fmt::format("{}StorageHandler", kHandlerPackage);
    record.storage = {.serde = fmt::format("{}SerDe", kHandlerPackage),
                      .input_format = fmt::format("{}InputFormat", kHandlerPackage),
                      .output_format = fmt::format("{}OutputFormat", kHandlerPackage)};
  }
  record.storage.columns = ShownColumns(metadata.schema(), record.name.ToString());
  record.statistics = StatisticsOf(metadata.Head(kMainBranch));
  std::erase_if(record.constraints,
                [&](const Constraint& one) { return IsRequirement(one, metadata.schema()); });
}

}  // namespace skep::iceberg
