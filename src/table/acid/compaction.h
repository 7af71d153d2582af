// Compaction of ACID tables: deciding on it, doing it, and cleaning up after it.
//
// Each call that takes a context uses its transaction for one piece of work.
#pragma once

#include <optional>

#include "table/context.h"

namespace skep {

// These two are as TableFormat's NeededCompaction and Compact.
std::optional<CompactionKind> NeededAcidCompaction(TableContext& context, const Table& table,
                                                   const Partition& partition);
void CompactAcidPartition(TableContext& context, const Table& table, const Compaction& request);

// The cleaner. Removes what the compaction made obsolete, or records which readers still need it.
void CleanAfter(TableContext& context, const Compaction& compaction);

// Forgets the table's aborted writes whose rows no file can hold any more.
void ForgetAbortedWrites(TableContext& context, const Table& table);

}  // namespace skep
