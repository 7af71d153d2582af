// Chooses where to stage what belongs in a directory, on a file system that renames.
//
// A file takes its group and ACL from the directory in which it is made, and keeps them when it is
// renamed. So a table's directory can stage for a partition only if the two have the same rules.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "fs/file_system.h"

namespace skep {

// Safe to share between threads.
class StagingHomes {
 public:
  explicit StagingHomes(FileSystem& fs) : fs_(fs) {}

  // A directory whose files get the same permissions as those of `directory`, and are within reach
  // of the same users. It is `home` unless a directory between the two has rules of its own.
  // Neither need exist yet.
  std::string For(const std::string& directory, const std::string& home);

 private:
  std::optional<std::string> RulesOf(const std::string& directory);

  FileSystem& fs_;
  std::mutex mutex_;
  std::map<std::string, std::optional<std::string>> rules_by_directory_;
  // The key is a home, followed by each different set of rules on the way down from it.
  std::map<std::vector<std::string>, std::string> chosen_;
};

}  // namespace skep
