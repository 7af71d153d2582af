// Reading a list of files that no table need hold, for LOAD DATA, CONCATENATE, import and attach.

#pragma once

#include <functional>
#include <string>

#include "plan/analyzer.h"
#include "statement/statement.h"

namespace skep {

// The files are stored as `storage` says, and the query has the data columns of `source`. If
// `partition_of` names each file's partition, the partition columns follow.
plan::Query QueryOfFiles(Statement& statement, plan::Analyzer& analyzer, Table source,
                         const Listing& files, const Storage& storage,
                         const std::function<std::string(const FileInfo&)>& partition_of = {});

}  // namespace skep
