// Sizes, counted by their order of magnitude.
#pragma once

#include <algorithm>
#include <vector>

#include "skep/doctor.h"

namespace skep {

// Each range is ten times as wide as the last. Empty ones at either end are left out.
inline std::vector<SizeRange> Histogram(const std::vector<std::int64_t>& sizes) {
  std::vector<SizeRange> ranges = {{0, 1000}};
  for (const std::int64_t size : sizes) {
    while (size >= ranges.back().to) {
      ranges.push_back({ranges.back().to, ranges.back().to * 10});
    }
    ++std::ranges::upper_bound(ranges, size, {}, &SizeRange::to)->count;
  }
  ranges.erase(ranges.begin(),
               std::ranges::find_if(ranges, [](const SizeRange& one) { return one.count > 0; }));
  return ranges;
}

}  // namespace skep
