// ALTER TABLE ... ADD, DROP, RENAME and EXCHANGE PARTITION.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/process.h"
#include "base/strings.h"
#include "base/transformed.h"
#include "commands/define/commands.h"
#include "ddl/column_renaming.h"
#include "ddl/drop_rules.h"
#include "ddl/partition_rules.h"
#include "fs/paths.h"
#include "hiveql/parser.h"
#include "layout/partition_name.h"
#include "model/capabilities.h"
#include "plan/analyzer.h"
#include "plan/partition_spec.h"
#include "table/acid/adoption.h"
#include "table/commit/locking.h"
#include "table/commit/placement.h"

namespace skep {
namespace {

void RequireSameLayout(const Table& target, const Table& source) {
  const auto same = [](const std::vector<Field>& left, const std::vector<Field>& right) {
    return FieldNames(left) == FieldNames(right) && FieldTypes(left) == FieldTypes(right);
  };
  if (!same(target.storage.columns, source.storage.columns) ||
      !same(target.partition_columns, source.partition_columns)) {
    throw Error(ErrorCode::kColumnMismatch,
                fmt::format("{} and {} do not have the same columns and partition columns",
                            target.name.ToString(), source.name.ToString()));
  }
  // These belong to the table, and say how its partitions' files are read.
  for (const char* key :
       {"skip.header.line.count", "skip.footer.line.count", "bucketing_version"}) {
    const bool matters =
        key != std::string_view("bucketing_version") || source.storage.bucketing.count > 0;
    if (matters && FindProperty(target.properties, key) != FindProperty(source.properties, key)) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("{} and {} differ in '{}'", target.name.ToString(),
                              source.name.ToString(), key));
    }
  }
}

// As in Hive, a query of each new partition must be one that could run.
void CheckViewPartitions(Statement& statement, const Table& view,
                         const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    std::vector<std::string> terms;
    for (const std::string& text : PartitionTexts(name)) {
      const Field& column = view.partition_columns[terms.size()];
      terms.push_back(fmt::format("{} = CAST({} AS {})", QuoteName(column.name), QuoteString(text),
                                  column.type.ToString()));
    }
    const ast::QueryPtr syntax = ParseQuery(
        fmt::format("SELECT * FROM {} WHERE {}", QuotedName(view), Join(terms, " AND ")));
    try {
      plan::Query query = plan::Analyzer(statement.planning).AnalyzeQuery(*syntax);
      statement.Optimize({&query});
      statement.EndReading();
    } catch (const Error& error) {
      throw Error(error.code(), error.what(), error.hint());  // Without the place in that text.
    }
  }
}

// They have no files.
void AddViewPartitions(Statement& statement, const ast::AlterTable& alter,
                       const ast::alter::AddPartitions& add) {
  std::vector<std::string> names;
  const Table view = statement.LockTable(alter.name, [&](const Table& found) {
    RequireKind(alter, found);
    for (const ast::alter::NewPartition& one : add.partitions) {
      if (one.location) {
        throw Error(ErrorCode::kInvalid, "a partition of a view cannot have a LOCATION");
      }
      names.push_back(plan::FullPartitionName(statement.planning, found, one.spec));
      plan::CheckNewPartitionName(statement.planning, names.back());
    }
    CheckViewPartitions(statement, found, names);
    return PartitionLocks(LockMode::kExclusive, found, names);
  });
  Publication publication(statement.tables);
  const auto storage = std::make_shared<const Storage>(view.storage);
  for (const std::string& name : names) {
    if (!statement.catalog().FindPartition(view, name)) {
      publication.Change(
          MakePutPartition(view, {.name = name, .storage = storage, .created = NowSeconds()}));
    } else if (!add.if_not_exists) {
      throw PartitionExists(view, name, "Add IF NOT EXISTS.");
    }
  }
  publication.Commit();
}

}  // namespace

void RequireKind(const ast::AlterTable& alter, const Table& table) {
  if (alter.view != (table.kind == TableKind::kView)) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} is {}", table.name.ToString(), alter.view ? "a table" : "a view"),
                alter.view ? "Use ALTER TABLE." : "Use ALTER VIEW.");
  }
}

void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::AddPartitions& add) {
  if (alter.view) {
    return AddViewPartitions(statement, alter, add);
  }
  std::vector<std::string> names;
  std::vector<std::string> locations;
  std::vector<acid::Directory> directories;
  const Table table = statement.LockTable(alter.name, [&](const Table& found) {
    RequireKind(alter, found);
    for (const ast::alter::NewPartition& one : add.partitions) {
      names.push_back(plan::FullPartitionName(statement.planning, found, one.spec));
      plan::CheckNewPartitionName(statement.planning, names.back());
      locations.push_back(one.location
                              ? ResolveLocation(*one.location, found.location)
                              : PlaceAddedPartition(statement.tables, found, names.back()));
      if (!statement.catalog().FindPartition(found, names.back())) {
        std::ranges::copy(FindAcidDirectories(statement.fs, locations.back()),
                          std::back_inserter(directories));
      }
    }
    return PartitionLocks(LockMode::kExclusive, found,
                          directories.empty() ? names : std::vector<std::string>{""});
  });
  Publication publication(statement.tables);
  const auto inside = [&](const std::string& location) {
    return IsWithin(location, table.location);
  };
  const bool is_ours = IsWarehousesOwn(statement, table) && std::ranges::all_of(locations, inside);
  const bool read_only = PlanFoundFiles(statement, publication, table, directories, is_ours);
  const auto storage = std::make_shared<const Storage>(table.storage);
  std::set<std::string> added;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!added.insert(names[i]).second || statement.catalog().FindPartition(table, names[i])) {
      if (add.if_not_exists) {
        continue;
      }
      throw PartitionExists(table, names[i], "Add IF NOT EXISTS.");
    }
    PlanAddPartition(
        statement, publication, table,
        {.name = names[i], .location = locations[i], .storage = storage, .created = NowSeconds()},
        read_only);
  }
  publication.Commit();
}

void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::DropPartitions& drop) {
  const Table table = statement.LockTable(alter.name, [&](const Table& found) {
    RequireKind(alter, found);
    std::vector<std::string> prefixes =
        Transformed(drop.specs, [&](const ast::PartitionSpec& spec) {
          return plan::SpecPrefix(statement.planning, found, spec);
        });
    return RemovalLocks(found, std::move(prefixes));
  });
  std::set<std::string> names;
  std::vector<Partition> partitions;
  for (const ast::PartitionSpec& spec : drop.specs) {
    for (const ast::PartitionValue& entry : spec) {
      if (!entry.value) {
        throw Error(ErrorCode::kInvalid,
                    fmt::format("DROP PARTITION needs a value for '{}'", entry.column))
            .At(entry.position);
      }
    }
    std::vector<Partition> matches = plan::MatchPartitions(statement.planning, table, spec);
    if (matches.empty() && !drop.if_exists &&
        !statement.settings.Flag("hive.exec.drop.ignorenonexistent")) {
      throw Error(ErrorCode::kPartitionNotFound,
                  fmt::format("{} has no partition where {}", table.name.ToString(),
                              plan::DescribeSpec(spec)),
                  "Add IF EXISTS.");
    }
    for (Partition& partition : matches) {
      if (names.insert(partition.name).second) {
        partitions.push_back(std::move(partition));
      }
    }
  }
  if (drop.purge && partitions.empty()) {
    statement.warnings.Add(
        "No partition was purged. ALTER TABLE ... PURGE HISTORY erases those that were dropped "
        "earlier.");
  }
  Publication publication(statement.tables);
  publication.notes().purges = drop.purge;
  PlanDropPartitions(statement, publication, table, partitions);
  publication.Commit();
  for (const std::string& name : names) {
    statement.Inform("Dropped the partition " + name);
  }
}

void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::RenamePartition& rename) {
  std::string new_name;
  const Table table = statement.LockTable(alter.name, [&](const Table& found) {
    RequireTable(found, "rename a partition of");
    new_name = plan::FullPartitionName(statement.planning, found, rename.to);
    plan::CheckNewPartitionName(statement.planning, new_name);
    return RemovalLocks(
        found, {plan::FullPartitionName(statement.planning, found, alter.partition), new_name});
  });
  const Partition old = plan::GetPartition(statement.planning, table, alter.partition);
  Publication publication(statement.tables);
  PlanRenamePartition(statement, publication, table, old, new_name);
  publication.Commit();
}

void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::ExchangePartition& exchange) {
  std::string prefix;
  const std::vector<Table> tables =
      statement.LockTables(std::vector{alter.name, exchange.source}, [&](const Table& found) {
        RequireTable(found, "exchange partitions with");
        prefix = plan::SpecPrefix(statement.planning, found, exchange.spec);
        return RemovalLocks(found, {prefix});
      });
  const Table& target = tables[0];
  const Table& source = tables[1];
  RequireSameLayout(target, source);
  CheckSameRenames(source, target);
  if (CapabilitiesOf(target).keeps_versions || CapabilitiesOf(source).keeps_versions) {
    throw Error(ErrorCode::kInvalid, "partitions of a transactional table cannot be exchanged",
                "Write ids belong to one table. Copy the rows with INSERT instead.");
  }
  if (target.temporary != source.temporary) {
    throw Error(ErrorCode::kInvalid,
                "partitions cannot be exchanged between a temporary and a permanent table",
                "Copy the rows with INSERT instead.");
  }
  if (PartitionTexts(prefix).size() != exchange.spec.size()) {
    throw Error(
        ErrorCode::kInvalid, "EXCHANGE PARTITION needs values for the leading partition columns",
        fmt::format("Their order is {}.", Join(FieldNames(source.partition_columns), ", ")));
  }
  const std::vector<Partition> partitions = statement.catalog().PartitionsUnder(source, prefix);
  if (partitions.empty()) {
    throw Error(ErrorCode::kPartitionNotFound,
                fmt::format("{} has no partition {}", source.name.ToString(), prefix));
  }
  Publication publication(statement.tables);
  for (Partition partition : partitions) {
    if (statement.catalog().FindPartition(target, partition.name)) {
      throw PartitionExists(target, partition.name, "Drop it first.");
    }
    const Permit permit = publication.rule()
                              .Judge(partition.location, Extent::kEntry,
                                     Owner::OfPartitions(source, {partition.name}))
                              .Require("move the partition " + partition.name);
    partition.location = PlacePartition(statement.tables, target, partition.name);
    PlanPermittedMove(statement, publication, permit, partition.location);
    publication.Change(DropPartition{source.name, partition.name});
    publication.Change(MakePutPartition(target, std::move(partition)));
  }
  PlanTidyParents(publication, source, partitions);
  publication.Commit();
}

}  // namespace skep
