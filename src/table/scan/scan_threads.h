// How many threads may read a table at once.
#pragma once

#include <cstddef>
#include <span>

#include "settings/settings.h"
#include "skep/type.h"

namespace skep {

// Each thread has buffers for every column, however few its rows. So for thousands of columns under
// a small memory limit, this is less than ThreadCount.
std::size_t ScanThreads(const Settings& settings, std::span<const Type> columns);

}  // namespace skep
