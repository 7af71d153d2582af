#include "commands/maintain/partition_upkeep.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/process.h"
#include "base/strings.h"
#include "ddl/drop_rules.h"
#include "layout/partition_key.h"
#include "layout/partition_projection.h"
#include "settings/setting_values.h"

namespace skep {
namespace {

constexpr const char* kRetentionKey = "partition.retention.period";
// An external table's files outlive their partition, and are not to be discovered again. These are
// the last cutoff, in milliseconds, and the name that sorts last of all that have expired.
constexpr const char* kExpiredKey = "skep.partitions.expired.before";
constexpr const char* kLastExpiredKey = "skep.partitions.expired.through";

// In seconds. Hive wants a unit, and a bare number could be meant as days.
std::optional<std::int64_t> RetentionOf(const Table& table) {
  const std::string text(Trim(FindProperty(table.properties, kRetentionKey).value_or("")));
  if (text.empty()) {
    return std::nullopt;
  }
  const std::optional<std::int64_t> seconds = ParseSettingNumber(SettingKind::kTimeLimit, text);
  if (!seconds || IsDigit(text.back())) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("its {} is {}, and must be a time with a unit, such as 7d",
                            kRetentionKey, QuoteString(text)));
  }
  return *seconds > 0 ? seconds : std::nullopt;
}

// In milliseconds, as `now` is. 0 if nothing expires.
std::int64_t CutoffOf(const Table& table, std::int64_t now) {
  const std::optional<std::int64_t> seconds = RetentionOf(table);
  return seconds && *seconds < now / 1000 ? now - *seconds * 1000 : 0;
}

bool HasNoFileSince(Statement& statement, const std::string& location, std::int64_t millis) {
  return std::ranges::all_of(ListDataFiles(statement.fs, location), [&](const FileInfo& file) {
    return file.modified / 1'000'000 < millis;
  });
}

std::vector<Partition> FindExpired(Statement& statement, const Table& table, std::int64_t cutoff) {
  std::vector<Partition> partitions = statement.catalog().ListPartitions(table);
  // One whose files are left, and still arriving, would only be discovered again.
  std::erase_if(partitions, [&](const Partition& one) {
    return one.created <= 0 || one.created * 1000 >= cutoff ||
           (!OwnsFiles(table) && !HasNoFileSince(statement, one.location, cutoff));
  });
  return partitions;
}

// Where its name sorts says nothing of its age.
bool HasNullValue(const Statement& statement, const Partition& partition) {
  return partition.name.find(statement.settings.Text("hive.exec.default.partition.name")) !=
         std::string::npos;
}

bool IsPastAllExpired(const Table& table, const std::string& name) {
  const auto last = FindProperty(table.properties, kLastExpiredKey);
  return !last ||
         PartitionKey(table.partition_columns, name) > PartitionKey(table.partition_columns, *last);
}

// The round's other tasks report a table that cannot be read.
std::optional<Table> FindSoundTable(Catalog& catalog, const TableName& name) {
  try {
    return catalog.FindTable(name);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<TableName> TablesThatDiscoverPartitions(Catalog& catalog) {
  std::vector<TableName> names;
  for (const std::string& database : catalog.ListDatabases()) {
    for (const TableSummary& summary : catalog.ListTables(database)) {
      const std::optional<Table> table = summary.kind == TableKind::kView
                                             ? std::nullopt
                                             : FindSoundTable(catalog, {database, summary.name});
      if (table && table->IsPartitioned() && IsTrue(table->properties, "discover.partitions") &&
          !HasPartitionProjection(*table)) {
        names.push_back(table->name);
      }
    }
  }
  return names;
}

void ExpirePartitions(Statement& statement, const TableName& name) {
  const std::int64_t now = NowMillis();
  // Most rounds find none, and should not hold up the table's readers.
  const Table seen = statement.catalog().GetTable(name);
  if (CutoffOf(seen, now) == 0 || FindExpired(statement, seen, CutoffOf(seen, now)).empty()) {
    return;
  }
  Table table = statement.LockTable({name.database, name.table}, LockMode::kExclusive);
  const std::int64_t cutoff = CutoffOf(table, now);
  const std::vector<Partition> expired = FindExpired(statement, table, cutoff);
  if (expired.empty()) {
    return;
  }
  Publication publication(statement.tables);
  PlanDropPartitions(statement, publication, table, expired);
  if (!OwnsFiles(table)) {
    Table stored = statement.catalog().GetTable(name);
    stored.properties[kExpiredKey] = std::to_string(cutoff);
    for (const Partition& partition : expired) {
      if (!HasNullValue(statement, partition) && IsPastAllExpired(stored, partition.name)) {
        stored.properties[kLastExpiredKey] = partition.name;
      }
    }
    publication.Change(PutTable{std::move(stored)});
  }
  publication.Commit();
  statement.Inform(fmt::format("Dropped {} of {}, older than its {}",
                               Counted(std::ssize(expired), "partition"), name.ToString(),
                               kRetentionKey));
}

bool HasExpired(Statement& statement, const Table& table, const Partition& found) {
  const auto before = ParseInt64(FindProperty(table.properties, kExpiredKey).value_or(""));
  return before && (HasNullValue(statement, found) || !IsPastAllExpired(table, found.name)) &&
         HasNoFileSince(statement, found.location, std::min(*before, CutoffOf(table, NowMillis())));
}

}  // namespace skep
