#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace skep {

// What `function`, or a pointer to a member, gives for each of the items, called in their order.
template <class Items, class Function>
auto Transformed(const Items& items, const Function& function) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(function, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) {
    results.push_back(std::invoke(function, item));
  }
  return results;
}

}  // namespace skep
