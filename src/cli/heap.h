// How much freed memory the command line keeps for later. A server keeps the C library's defaults,
// since it should return what it no longer needs.
#pragma once

#include <string_view>

namespace skep::cli {

// `memory_limit` is the value of skep.memory.limit.
void FitHeapTo(std::string_view memory_limit);

}  // namespace skep::cli
