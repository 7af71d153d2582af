// Keeping bucket pruning right when ALTER TABLE redefines the buckets of files that exist.
#pragma once

#include "statement/statement.h"
#include "table/commit/publication.h"

namespace skep {

// Marks the partition if it has files, which `before` and `after` would bucket differently. The two
// are the partition as a table of its own.
void MarkStaleBuckets(Statement& statement, const Table& before, const Table& after,
                      Partition& partition);

// The same for a change to a table: marks `after`, or plans to mark its partitions.
void MarkStaleBuckets(Statement& statement, Publication& publication, const Table& before,
                      Table& after);

}  // namespace skep
