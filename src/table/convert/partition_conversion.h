// Turning the files of one partition into those of an Iceberg table, and checking the result.
//
// Each source file is read once, for its digest and its columns' metrics. What stands for it in the
// new table is then read as Iceberg, and must have the same digest. A file that was kept or copied
// and fails that test is rewritten.
#pragma once

#include <set>
#include <span>
#include <string>

#include "table/convert/converted_partition.h"
#include "table/iceberg/version.h"

namespace skep {

struct ConversionSetting {
  const Table& source;
  // Its paths record a file that lies in `directory` under the name that it is to have in the end.
  const iceberg::Version& target;
  std::string directory;
  const std::set<std::string>& shared_files;  // The paths that several partitions have.
  bool is_dry_run = false;
  bool is_in_place = true;
  bool replaces_source = false;  // The files that are not kept will be deleted.
};

// `files` are the partition's, whole. Throws if Iceberg cannot hold one of its values.
ConvertedPartition ConvertPartition(TableContext& context, const ConversionSetting& setting,
                                    std::span<const FileSplit> files, std::size_t threads);

}  // namespace skep
