// EXPORT TABLE and IMPORT, in the form that Hive exchanges.

#pragma once

#include <string>

#include "fs/paths.h"
#include "hiveql/ast_statement.h"
#include "statement/outcome.h"

namespace skep {

Rows Run(Statement& statement, const ast::ExportTable& request);
Rows Run(Statement& statement, const ast::ImportTable& request);

// Where an export has a partition's files, or with no name, those of a table without partitions.
inline std::string ExportDirectory(const std::string& root, const std::string& partition) {
  return JoinPath(root, partition.empty() ? "data" : partition);
}

}  // namespace skep
