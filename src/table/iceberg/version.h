// Opening an Iceberg table: from the catalog's pointer to one of its snapshots.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "format/iceberg/metadata.h"
#include "layout/storage_formats.h"
#include "model/predicate.h"
#include "model/table.h"
#include "table/context.h"

namespace skep::iceberg {

// A property of an attached table: each statement reads the newest metadata in its directory.
inline constexpr const char* kFollowProperty = "skep.follow.newest.metadata";

// Iceberg's paths are absolute. If a table's directory has been moved or copied, those that lead
// into the old one are taken to mean the new one, and new files are recorded in the same way.
struct Paths {
  std::string recorded;  // The table's location, as its metadata spells it.
  std::string actual;

  std::string Resolve(std::string_view path) const;
  std::string Record(const std::string& path) const;
};

// What the rows to change were chosen by, so that a commit can tell whether new files matter.
struct ScannedConditions {
  std::mutex mutex;
  std::vector<Predicate> predicates;
};

struct Version : TableVersion {
  std::string table;          // For messages.
  std::string metadata_file;  // Empty if the table is yet to be created.
  Paths paths;
  std::shared_ptr<const Metadata> metadata;
  // These two point into it.
  const Schema* schema = nullptr;
  const Snapshot* snapshot = nullptr;  // Null if nothing has been written.
  std::string branch = kMainBranch;    // Empty if it cannot be written to.
  std::shared_ptr<ScannedConditions> scanned = std::make_shared<ScannedConditions>();
};

// The table must have been opened.
const Version& VersionOf(const Table& table);
std::shared_ptr<const Version> SharedVersionOf(const Table& table);

// These two are as TableFormat's Open and AtVersion.
Table OpenTable(TableContext& context, Table table);
Table TableAtVersion(TableContext& context, Table table, const VersionRequest& request);

// The table with the columns, statistics and file format that the version gives it.
Table WithVersion(Table table, Version version);
// The current state of some metadata.
Version CurrentVersion(const std::string& table, std::shared_ptr<const Metadata> metadata,
                       Paths paths);

// Whether it is a NOT NULL that the schema has too. The catalog keeps all other constraints.
bool IsRequirement(const Constraint& constraint, const Schema& schema);

// By a name such as "parquet", in any case. Throws for one that Skep lacks.
FileFormat FormatNamed(std::string_view name);
std::optional<Statistics> StatisticsOf(const Snapshot* snapshot);

}  // namespace skep::iceberg
