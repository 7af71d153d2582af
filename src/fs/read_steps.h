// How a reader says which bytes of a file it will read, so that they can be fetched ahead of it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace skep {

struct ByteRange {
  std::int64_t offset = 0;
  std::int64_t length = 0;

  std::int64_t end() const { return offset + length; }
};

// Ranges that are read side by side, each from its start on, such as the columns of one stripe.
using ReadStep = std::vector<ByteRange>;

// Fetches ranges together and keeps them, for a planner that must read them to find its steps.
using FetchNow = std::function<void(const std::vector<ByteRange>&)>;

}  // namespace skep
