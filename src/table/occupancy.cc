#include "table/occupancy.h"

#include <algorithm>

#include "base/transformed.h"
#include "fs/paths.h"

namespace skep {

void Occupancy::LookForNewLinks() {
  const std::scoped_lock lock(mutex_);
  wants_sample_ = true;
}

std::optional<Occupant> Occupancy::FindInside(const std::string& path, Extent extent,
                                              TableId except, const OccupantFilter& wanted) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& spelling : Spellings(path, extent, /*and_inside=*/true)) {
    const std::vector<Occupant> there = index_->At(spelling);
    if (const auto found = std::ranges::find_if(there, wanted); found != there.end()) {
      return *found;
    }
    if (std::optional<Occupant> found = index_->FindBelow(spelling, except, wanted)) {
      return found;
    }
  }
  return std::nullopt;
}

std::vector<Occupant> Occupancy::At(const std::string& path, Extent extent) {
  const std::scoped_lock lock(mutex_);
  std::vector<Occupant> found;
  for (const std::string& spelling : Spellings(path, extent, /*and_inside=*/false)) {
    std::ranges::move(index_->At(spelling), std::back_inserter(found));
  }
  return found;
}

std::vector<Occupant> Occupancy::Around(const std::string& path, Extent extent, bool and_inside) {
  const std::scoped_lock lock(mutex_);
  std::multimap<std::size_t, Occupant> by_distance;
  for (std::string above : Spellings(path, extent, and_inside)) {
    for (std::size_t distance = 0; !IsRoot(above) && !IsHiddenName(BaseName(above)); ++distance) {
      above = ParentPath(above);
      auto known = by_directory_.find(above);
      if (known == by_directory_.end()) {
        known = by_directory_.emplace(above, index_->At(above)).first;
      }
      for (const Occupant& occupant : known->second) {
        by_distance.emplace(distance, occupant);
      }
    }
  }
  return Transformed(by_distance, [](const auto& entry) { return entry.second; });
}

bool Occupancy::WasLeft(const std::string& directory) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(Spellings(directory, Extent::kContents, /*and_inside=*/false),
                             [&](const std::string& path) { return index_->WasLeft(path); });
}

std::string Occupancy::RealPath(const std::string& path, Extent extent) {
  const std::scoped_lock lock(mutex_);
  return extent == Extent::kEntry ? resolver_.EntryOf(path) : resolver_.Follow(path).real;
}

Route Occupancy::Follow(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return resolver_.Follow(path);
}

const LocationIndex& Occupancy::index() {
  const std::scoped_lock lock(mutex_);
  return Index();
}

LocationIndex& Occupancy::Index() {
  if (!index_) {
    index_ = catalog_.OpenLocationIndex();
  }
  return *index_;
}

std::set<std::string> Occupancy::Spellings(const std::string& path, Extent extent,
                                           bool and_inside) {
  if (!loaded_) {
    Index().Load(path);
    FollowLinksIn(index_->LinkedPaths());
    loaded_ = true;
  }
  if (wants_sample_ && !sampled_ && !IsRemote(path)) {
    FollowLinksIn(index_->SampleLocations());
    sampled_ = true;
  }
  const std::string real = RealPath(path, extent);
  std::set<std::string> spellings = {path};
  if (!IsRemote(path)) {
    spellings.insert(real);  // The root of a remote location always counts as a link.
  }
  for (std::string above = real;; above = ParentPath(above)) {
    for (auto [link, end] = links_by_target_.equal_range(above); link != end; ++link) {
      spellings.insert(link->second + real.substr(above == "/" ? 0 : above.size()));
    }
    if (IsRoot(above)) {
      break;
    }
  }
  const PathRange below = PathRange::Below(real);
  for (auto link = links_by_waypoint_.lower_bound(real);
       and_inside && link != links_by_waypoint_.end() && link->first < below.end; ++link) {
    if (IsWithin(link->first, real)) {
      spellings.insert(link->second);
    }
  }
  return spellings;
}

void Occupancy::FollowLinksIn(const std::vector<std::string>& paths) {
  LinkFinder finder;
  for (const std::string& path : paths) {
    const std::optional<std::string> link = finder.LastLinkIn(path);
    if (!link || !links_.insert(*link).second) {
      continue;
    }
    Route route = resolver_.Follow(*link);
    links_by_target_.emplace(route.real, *link);
    links_by_waypoint_.emplace(std::move(route.real), *link);
    for (std::string& waypoint : route.links) {
      links_by_waypoint_.emplace(std::move(waypoint), *link);
    }
  }
}

}  // namespace skep
