// A vector made from each item of a range, for which C++20 has no single call.
#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace skep {

// `make` is a function or a pointer to a member. It is called on the items in order.
template <class Range, class Make>
auto ToVector(const Range& items, const Make& make) {
  std::vector<std::decay_t<decltype(std::invoke(make, *std::begin(items)))>> made;
  made.reserve(std::size(items));
  for (const auto& item : items) {
    made.push_back(std::invoke(make, item));
  }
  return made;
}

}  // namespace skep
