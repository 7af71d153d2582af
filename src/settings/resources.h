// How much of the machine a statement may use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "settings/settings.h"

namespace skep {

// skep.threads, or else the cores that this process may run on.
std::size_t ThreadCount(const Settings& settings);
// skep.memory.limit, or else most of the memory of the machine or container.
std::int64_t MemoryLimit(const Settings& settings);
// The part of a memory limit that is set aside for writing tables.
std::int64_t WriterBudget(std::int64_t memory_limit);
// Where data that does not fit in memory goes.
std::string SpillDirectory();

// Sixteen random hex digits, for names that must not clash.
std::string RandomToken();

// Calls work(0) to work(count - 1) on up to `threads` threads, the caller's among them. After a
// failure no more calls start, and the first exception is rethrown.
void ParallelFor(std::size_t count, std::size_t threads,
                 const std::function<void(std::size_t)>& work);

}  // namespace skep
