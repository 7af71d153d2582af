#include "table/placement.h"

#include <fmt/format.h>

#include "fs/paths.h"
#include "table/occupancy.h"

namespace skep {
namespace {

std::optional<Occupant> FindRival(const TableContext& context, const std::string& directory,
                                  const OccupantFilter& is_rival) {
  Occupancy& occupancy = *context.occupancy;
  if (occupancy.index().IsPrivate(directory)) {
    return std::nullopt;
  }
  if (!IsRemote(directory) || occupancy.index().IsSlow()) {
    if (context.fs.Stat(directory)) {
      occupancy.LookForNewLinks();
    } else if (occupancy.index().IsSlow()) {
      return std::nullopt;  // Nobody has rows there.
    }
  }
  if (auto rival = occupancy.FindInside(directory, Extent::kContents, TableId{}, is_rival)) {
    return rival;
  }
  // A table that is pointed at a whole tree is meant to see what is added to it. But files that a
  // DROP left for its sake must not come back.
  for (Occupant& rival : occupancy.Around(directory, Extent::kContents)) {
    if (rival.ReadsFiles() && is_rival(rival) &&
        !context.fs.List(directory).value_or(Listing()).empty()) {
      return std::move(rival);
    }
  }
  return std::nullopt;
}

// `other` gives the candidates, by number.
std::string FirstFree(const TableContext& context, const std::function<std::string(int)>& other,
                      const OccupantFilter& is_rival) {
  constexpr int kMostTries = 10'000;
  for (int number = 2; number < kMostTries; ++number) {
    std::string directory = other(number);
    if (!context.fs.Stat(directory) && !FindRival(context, directory, is_rival)) {
      return directory;
    }
  }
  throw Error(ErrorCode::kInvalidPath, "there is no free directory like " + other(2),
              "Give a LOCATION.");
}

std::string PlaceAmong(const TableContext& context, const std::string& usual,
                       const OccupantFilter& is_rival) {
  const std::optional<Occupant> rival = FindRival(context, usual, is_rival);
  if (!rival) {
    return usual;
  }
  std::string directory =
      FirstFree(context, [&](int number) { return fmt::format("{}-{}", usual, number); }, is_rival);
  context.warnings.Add(fmt::format("{} is in use by {}, so {} is used instead.", usual,
                                   rival->Describe(), directory));
  return directory;
}

std::string PlacePartitionAmong(const TableContext& context, const Table& table,
                                const std::string& name, bool only_siblings) {
  const auto is_rival = [&](const Occupant& one) {
    // Another statement may have made this very partition a moment ago.
    const bool is_own = one.table_id == table.id && one.kind != Occupant::Kind::kDatabase;
    return is_own ? one.ReadsFiles() && one.partition != name : !only_siblings;
  };
  std::string usual = JoinPath(table.location, name);
  const std::optional<Occupant> rival = FindRival(context, usual, is_rival);
  if (!rival) {
    return usual;
  }
  // The words are the same for many partitions, so that they are said once.
  context.warnings.Add(fmt::format(
      "The usual directory of a new partition of {} is in use by {}, so it gets a hidden one.",
      table.name.ToString(),
      rival->partition.empty() ? rival->Describe() : "a partition of " + rival->name.ToString()));
  const auto other = [&](int number) {
    return JoinPath(table.location, fmt::format("_{}/{}", number, name));
  };
  return FirstFree(context, other, is_rival);
}

bool Anyone(const Occupant& /*occupant*/) {
  return true;
}

}  // namespace

bool IsTaken(const TableContext& context, const std::string& directory) {
  return FindRival(context, directory, Anyone).has_value();
}

std::string PlaceDirectory(const TableContext& context, const std::string& usual) {
  return PlaceAmong(context, usual, Anyone);
}

std::string PlaceDatabase(const TableContext& context, const std::string& name) {
  const std::string usual = JoinPath(context.warehouse, name + ".db");
  const auto real = [&](const std::string& path) {
    return context.occupancy->RealPath(path, Extent::kContents);
  };
  return PlaceAmong(context, usual,
                    [&](const Occupant& one) { return real(one.location) == real(usual); });
}

std::string PlacePartition(const TableContext& context, const Table& table,
                           const std::string& name) {
  return PlacePartitionAmong(context, table, name, /*only_siblings=*/false);
}

std::string PlaceAddedExternalPartition(const TableContext& context, const Table& table,
                                        const std::string& name) {
  return PlacePartitionAmong(context, table, name, /*only_siblings=*/true);
}

}  // namespace skep
