// A table's directories, set beside the partitions that the metastore knows.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fs/tree_listing.h"
#include "layout/acid_directories.h"
#include "table/context.h"

namespace skep {

// What it takes for a directory to be a partition.
enum class PathRule {
  kName,   // A level for each column, each called "column=value".
  kDepth,  // A level for each column. Any other name is itself the value.
  kAny,    // A path that ends too soon takes its first values from the directories above the table.
};

struct SurveyOptions {
  PathRule rule = PathRule::kName;
  // Ways to spell the one directory of partitions to look in. Empty for the whole table.
  std::vector<std::string> prefixes;
  std::function<bool(const std::string& name)> wanted;  // Null for every partition.
  bool find_missing = false;
  bool replace_missing = false;  // A directory may take the name of a partition that is missing.
};

struct InvalidPath {
  std::string path;
  std::string reason;
};

struct PartitionSurvey {
  bool table_is_missing = false;  // Then no partition counts as missing.
  // Both in order of name.
  std::vector<PutPartition> unregistered;
  std::vector<std::string> missing;
  std::vector<acid::Directory> acid_directories;  // Those in the unregistered partitions.
  std::vector<InvalidPath> invalid;
  std::vector<std::string> remarks;  // Sentences about directories that are valid, but odd.
  // Two directories that spell one partition's name, of which only the first is taken.
  std::optional<std::pair<std::string, std::string>> twins;
};

// The caller's locks must keep writers from publishing there meanwhile.
PartitionSurvey SurveyPartitions(TableContext& context, const Table& table,
                                 const SurveyOptions& options);
// The same by PathRule::kName, for a table whose whole directory has been listed.
PartitionSurvey SurveyPartitions(TableContext& context, const Table& table, TreeNode tree);

// Warns of each, up to a limit.
void WarnOfInvalidPaths(Warnings& warnings, const PartitionSurvey& survey);
void WarnOfRemarks(Warnings& warnings, const PartitionSurvey& survey);

// Whether a value of the partition has a character that Hive escapes, and its MSCK objects to.
inline bool HasEscapedValue(const Partition& partition) {
  return partition.name.find('%') != std::string::npos;
}

// Hidden names, and the files by which old S3 clients marked a directory.
bool HoldsNoData(std::string_view name);

}  // namespace skep
