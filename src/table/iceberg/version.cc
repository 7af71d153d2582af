#include "table/iceberg/version.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "format/iceberg/history.h"
#include "fs/paths.h"
#include "model/declared_format.h"
#include "table/iceberg/metadata_files.h"
#include "table/iceberg/metadata_tables.h"

namespace skep::iceberg {
namespace {

// A warehouse that has been moved knows where the table now is, but not where its pointer leads.
std::string LocateMetadata(FileSystem& fs, const Table& table) {
  if (table.foreign && IsTrue(table.properties, kFollowProperty)) {
    return FindNewestMetadata(fs, table.location);
  }
  const std::string named = ResolveLocation(table.properties.at(kMetadataLocationProperty));
  const std::string inside = JoinPath(JoinPath(table.location, "metadata"), BaseName(named));
  return !IsWithin(named, table.location) && fs.Stat(inside) ? inside : named;
}

std::string HiveQlOf(const PartitionField& field, const std::string& column) {
  const Transform& transform = field.transform;
  std::string name = QuoteNames(Split(ToLower(column), '.'), ".");
  if (transform.kind == Transform::Kind::kIdentity) {
    return name;
  }
  return transform.width > 0
             ? fmt::format("{}({}, {})", transform.text.substr(0, transform.text.find('[')),
                           transform.width, name)
             : fmt::format("{}({})", transform.text, name);
}

void DescribePartitioning(Version& version) {
  for (const PartitionField& field : version.metadata->spec().fields) {
    const std::optional<FieldPlace> source = FindById(*version.schema, field.source_id);
    if (!source || field.transform.kind == Transform::Kind::kVoid) {
      continue;
    }
    version.partitioning.push_back(HiveQlOf(field, source->name));
    version.partition_sources.insert(source->path[0]);
    if (field.transform.kind == Transform::Kind::kIdentity && source->path.size() == 1 &&
        !HoldsTextForms(*source->ids)) {
      version.identity_columns.push_back(source->path[0]);
    }
  }
}

}  // namespace

std::string Paths::Resolve(std::string_view path) const {
  if (!path.starts_with(recorded) || !path.substr(recorded.size()).starts_with('/')) {
    return ResolveLocation(path, actual);
  }
  path.remove_prefix(recorded.size());
  const bool is_plain =
      path.find("/.") == path.npos && path.find("//") == path.npos && !path.ends_with('/');
  return is_plain ? actual + std::string(path) : ResolveLocation(actual + std::string(path));
}

std::string Paths::Record(const std::string& path) const {
  return IsWithin(path, actual) ? recorded + path.substr(actual.size()) : LocationUri(path);
}

const Version& VersionOf(const Table& table) {
  return *SharedVersionOf(table);
}

std::shared_ptr<const Version> SharedVersionOf(const Table& table) {
  auto version = std::dynamic_pointer_cast<const Version>(table.version);
  Check(version != nullptr, "an Iceberg table is opened before it is used");
  return version;
}

Version CurrentVersion(const std::string& table, std::shared_ptr<const Metadata> metadata,
                       Paths paths) {
  Version version;
  version.table = table;
  version.paths = std::move(paths);
  version.schema = &metadata->schema();
  version.snapshot = metadata->Head(kMainBranch);
  version.metadata = std::move(metadata);
  return version;
}

Table OpenTable(TableContext& context, Table table) {
  const std::string path = LocateMetadata(context.fs, table);
  const auto metadata = std::make_shared<const Metadata>(ReadMetadata(*context.fs.Open(path)));
  if (metadata->properties.contains("encryption.key-id")) {
    throw Error(ErrorCode::kUnsupported,
                table.name.ToString() + " uses Iceberg's encryption, which is not supported");
  }
  Version version =
      CurrentVersion(table.name.ToString(), metadata, FindPaths(context.fs, *metadata, path));
  version.metadata_file = path;
  return WithVersion(std::move(table), std::move(version));
}

Table WithVersion(Table table, Version version) {
  const Metadata& metadata = *version.metadata;
  table.storage = {.columns = ShownColumns(*version.schema, version.table)};
  table.partition_columns.clear();
  for (const auto& [key, value] : metadata.properties) {
    if (!IsCatalogProperty(key)) {
      table.properties[key] = value;
    }
  }
  table.properties[kFormatVersionProperty] = std::to_string(metadata.format_version);
  SetStoredAs(
      table.storage,
      FormatNamed(FindProperty(metadata.properties, kFileFormatProperty).value_or("parquet")));
  table.statistics = StatisticsOf(version.snapshot);
  std::erase_if(table.constraints, [&](const Constraint& constraint) {
    return IsRequirement(constraint, *version.schema) ||
           !std::ranges::all_of(constraint.columns, [&](const std::string& name) {
             return FindField(table.storage.columns, name).has_value();
           });
  });
  for (std::size_t i = 0; i < table.storage.columns.size(); ++i) {
    if (const std::string& name = table.storage.columns[i].name;
        version.schema->row.members[i].required) {
      table.constraints.push_back({Constraint::Kind::kNotNull, name + "_not_null", {name}});
    }
  }
  static_cast<TableVersion&>(version) = {};
  DescribePartitioning(version);
  table.version = std::make_shared<const Version>(std::move(version));
  return table;
}

Table TableAtVersion(TableContext& context, Table table, const VersionRequest& request) {
  constexpr std::string_view kBranch = "branch_";
  constexpr std::string_view kTag = "tag_";
  Version version = VersionOf(table);
  const Metadata& metadata = *version.metadata;
  const History history(metadata, version.table, context.settings.Zone());
  VersionRequest wanted = request;
  const bool is_branch = request.part.starts_with(kBranch);
  const bool names_reference = is_branch || request.part.starts_with(kTag);
  if (names_reference && request.HasMoment()) {
    throw Error(ErrorCode::kInvalid,
                "FOR SYSTEM_TIME and FOR SYSTEM_VERSION do not go with a branch or tag");
  }
  if (request.part == "branch_main") {
    return table;
  }
  if (names_reference) {
    wanted.reference =
        history.GetReference(request.part.substr((is_branch ? kBranch : kTag).size()), is_branch);
  }
  if (wanted.HasMoment()) {
    version.snapshot = &history.GetSnapshot(wanted);
    const auto name = wanted.reference ? history.FindReference(*wanted.reference) : std::nullopt;
    version.branch = name && metadata.references.at(*name).is_branch ? *name : "";
    // A branch goes on being written, and so has the table's schema.
    if (version.branch.empty() && version.snapshot->schema_id) {
      version.schema = &metadata.SchemaById(*version.snapshot->schema_id);
    }
  }
  table = WithVersion(std::move(table), std::move(version));
  return request.part.empty() || names_reference
             ? table
             : MetadataTable(context, std::move(table), request.part);
}

bool IsRequirement(const Constraint& constraint, const Schema& schema) {
  const auto index = constraint.kind == Constraint::Kind::kNotNull
                         ? FindField(schema.columns, constraint.columns.at(0))
                         : std::nullopt;
  return index && schema.row.members[*index].required;
}

FileFormat FormatNamed(std::string_view name) {
  if (const std::string lower = ToLower(name);
      lower == "parquet" || lower == "orc" || lower == "avro") {
    Storage storage;
    SetStoredAs(storage, lower);
    return FileFormatOf(storage);
  }
  throw Error(ErrorCode::kUnsupported,
              fmt::format("Iceberg's files are Parquet, ORC or Avro, and not {}", ToUpper(name)));
}

std::optional<Statistics> StatisticsOf(const Snapshot* snapshot) {
  if (snapshot == nullptr) {
    return Statistics{.rows = 0};
  }
  const auto count = [&](std::string_view key) { return snapshot->Count(key).value_or(0); };
  // A row can be deleted twice, so with deletes the count is only a guess.
  return snapshot->Count("total-records")
             ? std::optional(
                   Statistics{count("total-data-files"), count("total-files-size"),
                              std::max<std::int64_t>(
                                  count("total-records") - count("total-position-deletes"), 0)})
             : std::nullopt;
}

}  // namespace skep::iceberg
