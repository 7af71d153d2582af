// A vector made from each item of a range, for which C++20 has no single call.

#pragma once

#include <functional>
#include <iterator>
#include <type_traits>
#include <vector>

namespace skep {

// What `function`, or a pointer to a member, gives for each of the items, called in their order.
template <class Items, class Function>
auto Transformed(const Items& items, const Function& function) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(function, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) {
    results.push_back(std::invoke(function, item));
  }
  return results;
}

}  // namespace skep
