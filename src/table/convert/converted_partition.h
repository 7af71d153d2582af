// What became of one partition, and the journal that lets an interrupted conversion go on.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "format/iceberg/manifests.h"
#include "skep/migrate.h"
#include "table/context.h"
#include "table/convert/row_digest.h"
#include "table/file_split.h"

namespace skep {

struct ConvertedPartition {
  std::vector<iceberg::DataFile> files;  // Of data and of deletes.
  std::set<std::string> kept;            // The paths of the source's files that stay in use.
  std::vector<MappedName> mapping;       // With the names that files without ids have.
  std::vector<FileGroup> groups;
  RowDigest digest;
  // Summed over threads.
  double seconds_writing = 0;
  double seconds_checking = 0;
};

void AddGroup(std::vector<FileGroup>& groups, const FileGroup& more);

// It has a file for each partition that is done, named by a hash of all that the result depends on.
// Safe to share between threads.
class ConversionJournal {
 public:
  // The arguments must outlive it.
  ConversionJournal(TableContext& context, const Table& table, const iceberg::Metadata& target,
                    std::string directory);

  std::string NameFor(const Partition& partition, std::span<const FileSplit> files) const;
  // Nullopt if it has none, or only a part of one.
  std::optional<ConvertedPartition> Load(const std::string& name) const;
  void Store(const std::string& name, const ConvertedPartition& converted) const;

 private:
  TableContext& context_;
  const iceberg::Metadata& target_;
  const std::string directory_;
  std::string definition_;
  std::set<std::string> names_;  // Those that it had at the start.
};

}  // namespace skep
