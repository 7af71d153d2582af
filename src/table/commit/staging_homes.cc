#include "table/commit/staging_homes.h"

#include "fs/paths.h"

namespace skep {

std::string StagingHomes::For(const std::string& directory, const std::string& home) {
  if (IsObjectPath(home) || directory == home || !IsWithin(directory, home)) {
    return home;
  }
  std::vector<std::string> way = {home};
  std::string deepest = home;
  // What does not exist yet will inherit from the deepest directory that does.
  for (std::string next = home; const std::optional<std::string> rules = RulesOf(next);) {
    if (*rules != way.back()) {
      way.push_back(*rules);
      deepest = next;
    }
    if (next == directory) {
      break;
    }
    next = directory.substr(0, directory.find('/', next.size() + 1));
  }
  // Directories that are alike share one, since each home costs a scratch directory.
  const std::scoped_lock lock(mutex_);
  return chosen_.try_emplace(std::move(way), deepest).first->second;
}

std::optional<std::string> StagingHomes::RulesOf(const std::string& directory) {
  std::unique_lock lock(mutex_);
  if (const auto known = rules_by_directory_.find(directory); known != rules_by_directory_.end()) {
    return known->second;
  }
  lock.unlock();
  std::optional<std::string> rules = fs_.AccessRules(directory);
  lock.lock();
  return rules_by_directory_.try_emplace(directory, std::move(rules)).first->second;
}

}  // namespace skep
