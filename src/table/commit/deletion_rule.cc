#include "table/commit/deletion_rule.h"

#include <algorithm>

#include <fmt/format.h>

#include "fs/paths.h"
#include "model/capabilities.h"

namespace skep {
namespace {

Ruling SharedWith(const std::string& path, const Occupant& other) {
  return {.reason = fmt::format("{} is in use by {}", path, other.Describe()), .is_shared = true};
}

}  // namespace

bool OwnsFiles(const Table& table) {
  if (!CapabilitiesOf(table).accepts_writes) {
    return false;
  }
  return table.kind == TableKind::kManaged ||
         (table.kind == TableKind::kExternal && IsTrue(table.properties, "external.table.purge"));
}

Owner Owner::Of(const Occupant& occupant) {
  if (occupant.kind == Occupant::Kind::kTable) {
    return {.tables = {occupant.table_id}};
  }
  return {.table_of_partitions = occupant.table_id, .partitions = {occupant.partition}};
}

Owner Owner::OfPartitions(const Table& table, std::set<std::string> names) {
  if (!table.IsPartitioned()) {
    return OfTable(table);
  }
  return {.table_of_partitions = table.id, .partitions = std::move(names)};
}

bool Owner::Includes(const Occupant& occupant) const {
  if (occupant.kind == Occupant::Kind::kDatabase) {
    return occupant.name.database == database;
  }
  return tables.contains(occupant.table_id) ||
         (occupant.kind == Occupant::Kind::kPartition && occupant.table_id == table_of_partitions &&
          partitions.contains(occupant.partition));
}

void Permit::CheckCovers(const std::string& entry) const {
  Check(IsWithin(entry, path_), "what is deleted lies within what was permitted");
}

const Permit& Ruling::Require(std::string_view action) const& {
  if (!permit) {
    throw Error(ErrorCode::kInvalidPath, fmt::format("will not {}, because {}", action, reason),
                is_shared ? "Its rows would be lost. Drop it first, or use another directory."
                          : "Give the data a directory of its own.");
  }
  return *permit;
}

Permit Ruling::Require(std::string_view action) && {
  return std::as_const(*this).Require(action);
}

DeletionRule::DeletionRule(const TableContext& context)
    : occupancy_(context.catalog, context.settings), protected_(context.warehouse, occupancy_) {
  occupancy_.LookForNewLinks();
}

Ruling DeletionRule::Judge(const std::string& path, Extent extent, const Owner& owner) {
  if (occupancy_.index().IsPrivate(path)) {
    return {Permit(path)};
  }
  if (std::optional<std::string> reason = WhyProtected(path, extent)) {
    return {.reason = std::move(*reason)};
  }
  const auto is_other = [&](const Occupant& occupant) {
    // Emptying a partition that lies in its table's own directory leaves that directory.
    const bool stays =
        extent == Extent::kContents && occupant.kind == Occupant::Kind::kPartitionedTable &&
        occupant.table_id == owner.table_of_partitions &&
        occupancy_.RealPath(occupant.location, extent) == occupancy_.RealPath(path, extent);
    return !stays && !owner.Includes(occupant);
  };
  const TableId except = owner.tables.size() == 1 ? *owner.tables.begin() : TableId{};
  if (const auto other = occupancy_.FindInside(path, extent, except, is_other)) {
    return SharedWith(path, *other);
  }
  for (const Occupant& other : occupancy_.Around(path, extent)) {
    if (other.ReadsFiles() && !owner.Includes(other)) {
      return SharedWith(path, other);
    }
  }
  return {Permit(path)};
}

Ruling DeletionRule::JudgeIfEmpty(const std::string& directory, const Owner& owner) {
  if (occupancy_.index().IsPrivate(directory)) {
    return {Permit(directory)};
  }
  if (std::optional<std::string> reason = WhyProtected(directory, Extent::kEntry)) {
    return {.reason = std::move(*reason)};
  }
  for (const Occupant& other : occupancy_.At(directory, Extent::kEntry)) {
    if (!owner.Includes(other)) {
      return SharedWith(directory, other);
    }
  }
  return {Permit(directory)};
}

std::optional<std::string> DeletionRule::WhyProtected(const std::string& path, Extent extent) {
  const std::optional<std::string> what = protected_.Find(occupancy_.RealPath(path, extent));
  return what ? std::optional(fmt::format("{} {}", path, *what)) : std::nullopt;
}

std::optional<Occupant> DeletionRule::FindHost(const std::string& path, Extent extent) {
  std::vector<Occupant> nearest_first = occupancy_.At(path, extent);
  std::ranges::move(occupancy_.Around(path, extent, /*and_inside=*/false),
                    std::back_inserter(nearest_first));
  auto host = std::ranges::find_if(nearest_first, &Occupant::ReadsFiles);
  if (host == nearest_first.end()) {
    host = std::ranges::find(nearest_first, Occupant::Kind::kPartitionedTable, &Occupant::kind);
  }
  return host != nearest_first.end() ? std::optional(std::move(*host)) : std::nullopt;
}

void CheckMayOwn(const TableContext& context, const std::string& directory) {
  PathResolver resolver(context.settings);
  const std::string real = resolver.Follow(directory).real;
  const std::string warehouse = resolver.Follow(context.warehouse).real;
  if (IsWithin(warehouse, real) || IsWithin(real, JoinPath(warehouse, ".skep"))) {
    throw Error(ErrorCode::kInvalidPath,
                fmt::format("{} holds the warehouse itself, and Skep will not take charge of it",
                            directory),
                "Give the data a directory of its own.");
  }
}

}  // namespace skep
