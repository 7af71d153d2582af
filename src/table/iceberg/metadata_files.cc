#include "table/iceberg/metadata_files.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/iceberg/single_values.h"
#include "fs/paths.h"
#include "model/declared_format.h"

namespace skep::iceberg {
namespace {

// Of "00012-<uuid>.metadata.json", or of "v12.metadata.json".
std::optional<std::int64_t> NumberOf(std::string_view path) {
  std::string_view name = BaseName(path);
  name.remove_prefix(name.starts_with('v') ? 1 : 0);
  return ParseInt64(name.substr(0, name.find_first_of("-.")));
}

Listing MetadataFilesIn(FileSystem& fs, const std::string& directory) {
  Listing files = fs.List(JoinPath(directory, "metadata")).value_or(Listing());
  if (files.empty() && BaseName(directory) == "metadata") {
    files = fs.List(directory).value_or(Listing());
  }
  std::erase_if(files, [](const FileInfo& file) { return !IsMetadataName(file.path); });
  return files;
}

std::optional<std::string> TryResolve(std::string_view location) {
  try {
    return ResolveLocation(location);
  } catch (const Error&) {
    return std::nullopt;  // It may have been copied from a store that Skep cannot reach.
  }
}

std::string DirectoryBy(const Version& version, std::initializer_list<const char*> properties,
                        std::string_view usual) {
  for (const char* key : properties) {
    if (const auto given = FindProperty(version.metadata->properties, key)) {
      return version.paths.Resolve(*given);
    }
  }
  return JoinPath(version.paths.actual, usual);
}

}  // namespace

bool IsCatalogProperty(std::string_view key) {
  constexpr auto kKeys = std::to_array<std::string_view>(
      {kMetadataLocationProperty, kPreviousLocationProperty, "table_type", "storage_handler",
       "external.table.purge", "EXTERNAL", "TRANSLATED_TO_EXTERNAL", "bucketing_version",
       "transient_lastDdlTime", "iceberg.catalog", "uuid", "current-snapshot-id",
       kFormatVersionProperty});
  return key.starts_with("skep.") || key.starts_with("transactional") ||
         std::ranges::count(kKeys, key) > 0;
}

bool IsMetadataName(std::string_view path) {
  return (path.ends_with(".metadata.json") || path.ends_with(".metadata.json.gz")) &&
         !IsHiddenName(BaseName(path));
}

bool HoldsIcebergTable(FileSystem& fs, const std::string& path) {
  const std::optional<FileInfo> found = fs.Stat(path);
  return found && (found->is_directory ? !MetadataFilesIn(fs, path).empty() : IsMetadataName(path));
}

std::string FindNewestMetadata(FileSystem& fs, const std::string& directory) {
  const Listing files = MetadataFilesIn(fs, directory);
  if (files.empty()) {
    throw Error(ErrorCode::kInvalidPath, directory + " holds no metadata of an Iceberg table");
  }
  // Tables that were dropped or replaced here leave their files, which may have higher numbers.
  std::map<std::int64_t, std::vector<std::string>> by_number;
  for (const FileInfo& file : files) {
    by_number[NumberOf(file.path).value_or(-1)].push_back(file.path);
  }
  const auto refuse = [&](const std::vector<std::string>& paths, std::string_view reason) {
    throw Error(ErrorCode::kInvalidPath,
                fmt::format("{} and {} {}", paths[0], BaseName(paths[1]), reason),
                "Only the table's catalog knows which is current. Give the path of that file.");
  };
  if (const auto& newest = by_number.rbegin()->second; newest.size() > 1) {
    refuse(newest, "have the same number");
  }
  if (const auto first = by_number.find(0); first != by_number.end() && first->second.size() > 1) {
    refuse(first->second, "each begin a table");
  }
  return by_number.rbegin()->second[0];
}

std::string NextMetadataName(const std::string& path) {
  return fmt::format("{:05}-{}.metadata.json", NumberOf(path).value_or(-1) + 1, RandomUuid());
}

Paths FindPaths(FileSystem& fs, const Metadata& metadata, const std::string& path) {
  const std::string recorded =
      metadata.location.substr(0, metadata.location.find_last_not_of('/') + 1);
  const std::optional<std::string> stated = TryResolve(recorded);
  const Paths moved{recorded, ParentPath(ParentPath(path))};
  if (stated && (*stated == moved.actual || BaseName(ParentPath(path)) != "metadata" ||
                 metadata.properties.contains("write.metadata.path"))) {
    return {recorded, *stated};
  }
  // A metadata file may also have been copied by itself.
  const Snapshot* head = metadata.Head(kMainBranch);
  const bool has_moved = !stated || head == nullptr || head->manifest_list.empty() ||
                         (head->manifest_list.starts_with(recorded + "/") &&
                          fs.Stat(moved.Resolve(head->manifest_list)));
  return has_moved ? moved : Paths{recorded, *stated};
}

std::string DataDirectory(const Version& version) {
  return DirectoryBy(version, {"write.data.path", "write.folder-storage.path"}, "data");
}

std::string MetadataDirectory(const Version& version) {
  return DirectoryBy(version, {"write.metadata.path"}, "metadata");
}

}  // namespace skep::iceberg
