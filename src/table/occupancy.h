// Which databases, tables and partitions have a part in a path, wherever their links lead.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "fs/real_paths.h"
#include "metastore/catalog.h"
#include "settings/settings.h"

namespace skep {

enum class Extent {
  kEntry,     // The file or directory, with all that is in it. Of a link, only the link.
  kContents,  // What is in the directory that the path leads to.
};

// It remembers what it has seen, so it should not outlive a statement. Safe to share between
// threads.
class Occupancy {
 public:
  Occupancy(Catalog& catalog, const Settings& settings) : catalog_(catalog), resolver_(settings) {}

  // From now on it also finds links that were made after a location was stored. That takes some
  // milliseconds, so it is for paths that hold something.
  void LookForNewLinks();

  // Any that is wanted and is located at the path or inside it, or is reached by a link there.
  std::optional<Occupant> FindInside(const std::string& path, Extent extent, TableId except,
                                     const OccupantFilter& wanted);
  // Those that are located at the path itself.
  std::vector<Occupant> At(const std::string& path, Extent extent);
  // Those that are located above it, with no hidden name on the way down, innermost first. With
  // `and_inside`, also those above a link that leads into it.
  std::vector<Occupant> Around(const std::string& path, Extent extent, bool and_inside = true);
  // Whether a DROP had to leave the directory.
  bool WasLeft(const std::string& directory);

  std::string RealPath(const std::string& path, Extent extent);
  Route Follow(const std::string& path);
  const LocationIndex& index();

 private:
  LocationIndex& Index();
  // Every way in which a stored location may spell the path. With `and_inside`, also the links that
  // lead into it or through it.
  std::set<std::string> Spellings(const std::string& path, Extent extent, bool and_inside);
  void FollowLinksIn(const std::vector<std::string>& paths);

  Catalog& catalog_;
  std::recursive_mutex mutex_;
  PathResolver resolver_;
  std::unique_ptr<LocationIndex> index_;
  bool loaded_ = false;
  bool wants_sample_ = false;
  bool sampled_ = false;
  std::set<std::string> links_;
  std::multimap<std::string, std::string> links_by_target_;
  // By each real path that a link depends on: its target, and the links on the way there.
  std::multimap<std::string, std::string> links_by_waypoint_;
  std::map<std::string, std::vector<Occupant>> by_directory_;  // What Around has looked up.
};

}  // namespace skep
