// The splits of an Iceberg table, and their row filters.
#pragma once

#include <span>
#include <string>

#include "table/file_split.h"
#include "table/iceberg/file_tasks.h"

namespace skep::iceberg {

FileSplit SplitOf(std::shared_ptr<const Version> version, FileTask task,
                  std::shared_ptr<const Partition> partition);
const FileTask& TaskOf(const FileSplit& split);

// These two are as in TableFormat.
std::string StoreIcebergFilters(std::span<const FileSplit> splits);
void LoadIcebergFilters(std::string_view bytes, std::span<FileSplit> splits);

}  // namespace skep::iceberg
