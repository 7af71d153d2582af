// Athena's partition projection: a table's properties say which partitions it has and where they
// lie, and the catalog is not asked. Does no I/O.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/table.h"

namespace skep {

bool HasPartitionProjection(const Table& table);
// For what would go by the catalog's partitions. `action` completes "cannot ...".
void RefusePartitionProjection(const Table& table, std::string_view action);

struct ProjectedValue {
  Value value;       // Of the column's type.
  std::string text;  // As its location spells it.
};

// The values of one partition column.
class ProjectedColumn {
 public:
  virtual ~ProjectedColumn() = default;

  // Nullopt for an injected column, whose values only a query gives.
  virtual std::optional<std::int64_t> count() const = 0;
  virtual std::string TextAt(std::int64_t index) const = 0;
  // Whether later values always compare as greater.
  virtual bool is_ordered() const { return false; }
  virtual ProjectedValue At(std::int64_t index) const;
  // For those that can tell without a search: the index that `text` would have, if any.
  virtual std::optional<std::int64_t> GuessIndex(const std::string& /*text*/) const {
    return std::nullopt;
  }
  virtual bool can_guess() const { return false; }

 protected:
  explicit ProjectedColumn(Type type) : type_(std::move(type)) {}

  const Type type_;
};

class PartitionProjection {
 public:
  // Throws if the properties are incomplete or make no sense. `now` is in nanoseconds since 1970.
  // `table` must outlive it.
  PartitionProjection(const Table& table, Int128 now);

  const ProjectedColumn& column(std::size_t index) const { return *columns_[index]; }

  // Its location is as the template spells it. Nullopt if no directory could have such a name.
  std::optional<Partition> PartitionOf(std::span<const ProjectedValue* const> values) const;

 private:
  const Table& table_;
  const std::shared_ptr<const Storage> storage_;
  std::vector<std::unique_ptr<ProjectedColumn>> columns_;
  // The template: text, then the index of the column that follows it. Empty without one.
  std::vector<std::pair<std::string, std::optional<std::size_t>>> template_;
};

}  // namespace skep
