#include "metastore/location_index.h"

#include <fmt/format.h>

#include "base/transformed.h"
#include "fs/paths.h"

namespace skep {

Occupant Occupant::OfDatabase(const std::string& name, std::string location) {
  return {.kind = Kind::kDatabase, .name = {name, ""}, .location = std::move(location)};
}

Occupant Occupant::OfTable(const Table& table) {
  return {table.IsPartitioned() ? Kind::kPartitionedTable : Kind::kTable, table.id, table.name, "",
          table.location};
}

std::string Occupant::Describe() const {
  switch (kind) {
    case Kind::kDatabase:
      return "the database " + name.database;
    case Kind::kPartition:
      return fmt::format("the partition {} of {}", partition, name.ToString());
    default:
      return "the table " + name.ToString();
  }
}

void ListedLocations::Add(Occupant occupant) {
  if (!occupant.location.empty()) {
    std::string location = occupant.location;
    by_location_.emplace(std::move(location), std::move(occupant));
  }
}

std::vector<Occupant> ListedLocations::At(const std::string& path) {
  std::vector<Occupant> found;
  for (auto [next, end] = by_location_.equal_range(path); next != end; ++next) {
    found.push_back(next->second);
  }
  return found;
}

std::optional<Occupant> ListedLocations::FindBelow(const std::string& path, TableId /*except*/,
                                                   const OccupantFilter& wanted) {
  const PathRange range = PathRange::Below(path);
  for (auto next = by_location_.lower_bound(range.first);
       next != by_location_.end() && next->first < range.end; ++next) {
    if (wanted(next->second)) {
      return next->second;
    }
  }
  return std::nullopt;
}

std::vector<std::string> ListedLocations::LinkedPaths() {
  return Transformed(by_location_, [](const auto& entry) { return entry.first; });
}

PathRange PathRange::Below(const std::string& directory) {
  PathRange range{JoinPath(directory, ""), JoinPath(directory, "")};
  ++range.end.back();
  return range;
}

}  // namespace skep
