// Waiting for locks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "table/context.h"

namespace skep {

// Returns once the statement holds them all. Finishes what any dead holder left first. Throws if
// the statement is cancelled or skep.lock.timeout.seconds pass.
void AcquireLocks(TableContext& context, std::span<const Lock> locks);
void AcquireLock(TableContext& context, const Lock& lock);

// Keeps a compaction's partition from being dropped or altered. Nullopt if its table is gone.
std::optional<Table> LockForCompaction(TableContext& context, const Compaction& compaction);

// Above this many partitions, one lock on the table stands for them all.
inline constexpr std::size_t kMostPartitionLocks = 64;

// Locks that cover partitions, or directories of partitions, by name. "" is the whole table.
std::vector<Lock> PartitionLocks(LockMode mode, const Table& table,
                                 std::span<const std::string> names);

}  // namespace skep
