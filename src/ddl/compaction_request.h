// Checking a request for a compaction, from ALTER TABLE or from a client of the metastore.
#pragma once

#include "hiveql/ast_table.h"
#include "metastore/compactions.h"
#include "model/table.h"

namespace skep {

void CheckMayCompact(const Table& table, bool names_partition);
// Those that tune Hive's compactor are dropped. Throws for any that could change what the files
// mean, and so lose rows.
Properties CompactionProperties(const ast::PropertyList& given);

CompactionKind CompactionKindNamed(const std::string& name);

}  // namespace skep
