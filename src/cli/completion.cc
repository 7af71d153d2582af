#include "cli/completion.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/script.h"

namespace skep::cli {

std::string_view LastWord(std::string_view line) {
  const auto boundary = std::find_if_not(line.rbegin(), line.rend(), IsWordCharacter);
  return {boundary.base(), line.end()};
}

Completion Complete(std::string_view prefix, const std::vector<std::string>& names) {
  const std::string wanted = ToLower(prefix);
  const bool capitals = prefix != wanted && prefix == ToUpper(prefix);
  std::set<std::string> matches;
  for (const std::string_view keyword : Keywords()) {
    if (keyword.starts_with(wanted)) {
      matches.emplace(keyword);
    }
  }
  for (const std::string& name : names) {
    // A name that needs back quotes cannot be finished by adding to its start.
    if (name.starts_with(wanted) && std::ranges::all_of(name, IsWordCharacter)) {
      matches.insert(name);
    }
  }
  if (matches.empty()) {
    return {};
  }
  const std::string& first = *matches.begin();
  const std::string shared(first.begin(), std::ranges::mismatch(first, *matches.rbegin()).in1);
  const std::string insertion = shared.substr(wanted.size());
  return {capitals ? ToUpper(insertion) : insertion, {matches.begin(), matches.end()}};
}

std::string ListChoices(const std::vector<std::string>& choices, int width) {
  constexpr std::size_t kMostShown = 100;
  const std::size_t shown = std::min(choices.size(), kMostShown);
  std::size_t cell = 1;
  for (std::size_t i = 0; i < shown; ++i) {
    cell = std::max(cell, choices[i].size() + 2);
  }
  const std::size_t per_line = std::max<std::size_t>(1, width / cell);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    const bool ends_line = (i + 1) % per_line == 0 || i + 1 == shown;
    text += ends_line ? choices[i] + "\n" : fmt::format("{:{}}", choices[i], cell);
  }
  return shown < choices.size() ? text + fmt::format("and {} more\n", choices.size() - shown)
                                : text;
}

}  // namespace skep::cli
