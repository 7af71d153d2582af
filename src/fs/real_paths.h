// Where paths really lead: through symbolic links, and under the other names of a bucket or
// cluster.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace skep {

class Settings;

struct Route {
  std::string real;                // It need not exist.
  std::vector<std::string> links;  // The real place of each link that was followed on the way.
};

// Remembers the directories that it has passed, so it should be short-lived. For one thread.
class PathResolver {
 public:
  // The settings say which names of HDFS clusters mean the same one.
  explicit PathResolver(const Settings& settings) : settings_(settings) {}

  Route Follow(const std::string& path);
  // The same, but if `path` itself is a link, it is the link that is meant.
  std::string EntryOf(const std::string& path);

 private:
  const Route& FollowDirectory(const std::string& path);
  std::string RealRoot(const std::string& path) const;

  const Settings& settings_;
  std::map<std::string, Route> directories_;
};

// Finds the part of a path that may be another name for something. Also short-lived.
class LinkFinder {
 public:
  // The longest prefix of `path` that is a symbolic link. For a remote path, its root.
  std::optional<std::string> LastLinkIn(const std::string& path);

 private:
  std::map<std::string, std::optional<std::string>> directories_;
};

}  // namespace skep
