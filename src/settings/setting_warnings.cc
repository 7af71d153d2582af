#include "settings/setting_warnings.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include <fmt/format.h>

#include "base/strings.h"
#include "settings/obeyed_settings.h"
#include "settings/refused_settings.h"
#include "settings/setting_values.h"

namespace skep {
namespace {

using NameWords = std::vector<std::string>;

// As in parquet.compress for parquet.compression.
bool DiffersInOneEnding(const NameWords& given, const NameWords& known) {
  if (given.size() != known.size()) {
    return false;
  }
  const auto [ours, theirs] = std::ranges::mismatch(given, known);
  constexpr std::size_t kShortestStem = 4;
  return ours != given.end() && std::min(ours->size(), theirs->size()) >= kShortestStem &&
         (ours->starts_with(*theirs) || theirs->starts_with(*ours)) &&
         std::equal(ours + 1, given.end(), theirs + 1);
}

// As in hive.dynamic.partition.mode. Without its first or last word, a name is often another's.
bool LacksOneInnerWord(const NameWords& given, const NameWords& known) {
  constexpr std::size_t kFewestWords = 3;
  if (given.size() + 1 != known.size() || given.size() < kFewestWords) {
    return false;
  }
  const auto [ours, theirs] = std::ranges::mismatch(given, known);
  return ours != given.begin() && ours != given.end() && std::equal(ours, given.end(), theirs + 1);
}

bool IsReworded(const NameWords& given, const NameWords& known) {
  return std::ranges::is_permutation(given, known) || LacksOneInnerWord(given, known) ||
         DiffersInOneEnding(given, known);
}

std::vector<std::string> AllObeyedNames() {
  std::vector<std::string> names;
  for (const ObeyedSetting& setting : ObeyedSettings()) {
    names.emplace_back(setting.key);
  }
  for (const SecondSettingName& second : SecondSettingNames()) {
    names.emplace_back(second.name);
  }
  return names;
}

// "Did you mean 'x'?", or empty. No setting of Hive's or Hadoop's is this near to one that Skep
// obeys, which tests/interop/settings checks.
std::string SuggestSetting(std::string_view key) {
  const NameWords given = Split(ToLower(key), '.');
  if (given.size() < 2 || IsRefusedForSomeValue(key)) {
    return {};
  }
  static const std::vector<std::string> kNames = AllObeyedNames();
  const std::string first_word = given[0] + ".";
  std::vector<std::string> candidates;
  std::string reworded;
  for (const std::string& name : kNames) {
    const bool same_start = name.starts_with(first_word);
    if ((same_start || (key.starts_with("mapred") && name.starts_with("mapred"))) &&
        IsReworded(given, Split(name, '.'))) {
      reworded = fmt::format("Did you mean '{}'?", name);
    }
    // A user's variable, such as src.compress, can be one letter from a short name by chance.
    constexpr std::size_t kDistinctiveLength = 20;
    const bool is_distinctive = name.size() >= kDistinctiveLength && !name.starts_with("skep.");
    constexpr std::ptrdiff_t kMostSlips = 2;
    if ((same_start || is_distinctive) &&
        std::abs(std::ssize(name) - std::ssize(key)) <= kMostSlips) {
      candidates.push_back(name);
    }
  }
  const std::string respelled = SuggestName(key, candidates);
  return respelled.empty() ? reworded : respelled;
}

}  // namespace

std::optional<std::string> SettingWarning(std::string_view key, std::string_view value) {
  const ObeyedSetting* setting = FindObeyedSetting(key);
  if (setting == nullptr) {
    const std::string suggestion = SuggestSetting(MainSettingName(key));
    if (suggestion.empty()) {
      return std::nullopt;
    }
    return fmt::format("There is no setting called {}, so it changes nothing. {}", key, suggestion);
  }
  const auto complaint = CheckSettingValue(*setting, TrimSettingValue(*setting, value));
  if (!complaint) {
    return std::nullopt;
  }
  return fmt::format("{} should be {}, not {}, so it is {}.", key, complaint->wanted,
                     QuoteString(value), setting->default_value.value_or("unset"));
}

}  // namespace skep
