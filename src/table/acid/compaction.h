// Compaction: deciding on it, doing it, and cleaning up after it.
//
// Each call that takes a context uses its transaction for one piece of work.
#pragma once

#include <optional>

#include "table/context.h"

namespace skep {

// The initiator. Requests a compaction if the partition has passed one of Hive's thresholds and has
// none pending. Reads no rows and takes no lock.
std::optional<CompactionId> InitiateCompaction(TableContext& context, const Table& table,
                                               const Partition& partition);

// A worker. False if the request is someone else's, or must wait for another on its partition.
// A failure is recorded with the request, not thrown, unless the work was cancelled.
bool RunCompaction(TableContext& context, const Compaction& request);

// The cleaner. Removes what the compaction made obsolete, or records which readers still need it.
void CleanAfter(TableContext& context, const Compaction& compaction);

// Forgets the table's aborted writes whose rows no file can hold any more.
void ForgetAbortedWrites(TableContext& context, const Table& table);

}  // namespace skep
