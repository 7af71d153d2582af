// The one rule for what may be deleted. Moving something away counts as deleting it.
//
// A statement deletes on behalf of an owner: the tables or partitions that it names. It may not
// take
// 1. the warehouse, the metastore, a home directory, or the working or temporary directory;
// 2. the directory of any other database, table or partition, or a link on the way to one;
// 3. files that any other table or partition reads.
// Paths are judged by where they really lead.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "table/commit/protected_paths.h"
#include "table/context.h"
#include "table/occupancy.h"

namespace skep {

// Whether dropping the table or a partition deletes its files.
bool OwnsFiles(const Table& table);

struct Owner {
  std::set<TableId> tables;  // With all their partitions.
  TableId table_of_partitions{};
  std::set<std::string> partitions;
  std::string database;  // Only its own directory, and not its tables.

  // For a table or a partition. A partitioned table comes without its partitions.
  static Owner Of(const Occupant& occupant);
  static Owner OfTable(const Table& table) { return {.tables = {table.id}}; }
  // A table that is not partitioned is its own partition.
  static Owner OfPartitions(const Table& table, std::set<std::string> names);

  bool Includes(const Occupant& occupant) const;
};

// Shows that the rule allows deleting a path. Whatever deletes users' files asks for one.
class Permit {
 public:
  const std::string& path() const { return path_; }
  // Throws unless `entry` is within what was allowed. That would be a fault of Skep's.
  void CheckCovers(const std::string& entry) const;

 private:
  friend class DeletionRule;
  explicit Permit(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

// A permit, or else the reason for none.
struct Ruling {
  std::optional<Permit> permit;
  std::string reason;  // Such as "/data/t holds the home directory".
  bool is_shared = false;

  // Throws if there is no permit. `action` completes "will not ...".
  const Permit& Require(std::string_view action) const&;
  Permit Require(std::string_view action) &&;
};

// It remembers what it has seen, so make it once the statement holds its locks.
class DeletionRule {
 public:
  explicit DeletionRule(const TableContext& context);

  Ruling Judge(const std::string& path, Extent extent, const Owner& owner);
  // The same, for a directory that goes only if it is empty, so that nothing below it matters.
  Ruling JudgeIfEmpty(const std::string& directory, const Owner& owner);
  // Only the first part of the rule.
  std::optional<std::string> WhyProtected(const std::string& path, Extent extent);

  // For a statement that names a path and no table: the table that the path is a part of, if any,
  // with the partition if it is a part of one. The statement may act for that one, as scripts
  // expect.
  std::optional<Occupant> FindHost(const std::string& path, Extent extent);

  Occupancy& occupancy() { return occupancy_; }

 private:
  Occupancy occupancy_;
  ProtectedPaths protected_;
};

// Throws if `directory` holds the warehouse or lies in its metastore, so that no table may own it.
void CheckMayOwn(const TableContext& context, const std::string& directory);

}  // namespace skep
