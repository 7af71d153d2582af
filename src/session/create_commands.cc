// CREATE TABLE and CREATE VIEW.

#include <algorithm>

#include <fmt/format.h>

#include "base/process.h"
#include "base/strings.h"
#include "fs/trees.h"
#include "model/authors.h"
#include "plan/distribution.h"
#include "plan/insert.h"
#include "session/commands.h"
#include "session/table_definition.h"
#include "session/writing.h"
#include "table/adoption.h"
#include "table/locking.h"

namespace skep {
namespace {

Error AlreadyExists(const Table& table, Position position) {
  const char* kind = table.kind == TableKind::kView ? "view"
                     : table.temporary              ? "temporary table"
                                                    : "table";
  return Error(ErrorCode::kTableExists,
               fmt::format("{} {} already exists", kind, table.name.ToString()),
               "Drop it first, or add IF NOT EXISTS.")
      .At(position);
}

// Moves the named partition columns to the end, for CREATE TABLE ... PARTITIONED BY (x) AS SELECT.
void TakeColumns(Table& table, plan::Query& query) {
  for (Field& field : table.partition_columns) {
    const auto found = std::ranges::find(query.columns, field.name, &plan::Column::name);
    if (field.type != TypeKind::kVoid || found == query.columns.end()) {
      throw Error(ErrorCode::kColumnNotFound,
                  "with AS SELECT, PARTITIONED BY takes the bare names of selected columns");
    }
    field.type = found->type;
    std::rotate(found, found + 1, query.columns.end());
  }
  for (std::size_t i = 0; i + table.partition_columns.size() < query.columns.size(); ++i) {
    table.storage.columns.push_back({query.columns[i].name, query.columns[i].type});
  }
}

// The view's last columns become its partition columns.
void PartitionView(Table& view, const std::vector<std::string>& names) {
  std::vector<Field>& columns = view.storage.columns;
  const auto first = columns.end() - std::min(std::ssize(names), std::ssize(columns));
  view.partition_columns.assign(first, columns.end());
  if (FieldNames(view.partition_columns) != names) {
    throw Error(ErrorCode::kColumnMismatch,
                "PARTITIONED ON must name the view's last columns, in their order",
                fmt::format("Its columns are {}.", Join(FieldNames(columns), ", ")));
  }
  columns.erase(first, columns.end());
}

Table DefineView(Statement& statement, const ast::CreateView& create) {
  Table view{.name = statement.planning.Qualify(create.name),
             .kind = TableKind::kView,
             .view = {create.query_text, statement.session.database},
             .owner = statement.session.user,
             .created = NowSeconds()};
  plan::Analyzer analyzer(statement.planning);
  if (create.replace) {
    analyzer.ForbidView(view.name);
  }
  const plan::Query query = analyzer.AnalyzeQuery(*create.query);
  plan::ForEachScan(*query.plan, [&](const plan::Scan& scan) {
    if (scan.table->temporary) {
      throw Error(ErrorCode::kInvalid, fmt::format("a view cannot read the temporary table {}",
                                                   scan.table->name.ToString()))
          .At(scan.position);
    }
    view.view.widths[scan.table->name.ToString()] =
        std::to_string(scan.table->storage.columns.size());
  });
  statement.EndReading();
  if (!create.columns.empty() && create.columns.size() != query.columns.size()) {
    throw Error(ErrorCode::kColumnMismatch,
                fmt::format("the view names {}, and its query has {}",
                            Counted(std::ssize(create.columns), "column"), query.columns.size()));
  }
  for (std::size_t i = 0; i < query.columns.size(); ++i) {
    Field field = create.columns.empty() ? Field{query.columns[i].name} : create.columns[i];
    field.type = query.columns[i].type;
    view.storage.columns.push_back(std::move(field));
    view.view.columns.push_back(query.columns[i].name);
  }
  PartitionView(view, create.partitioned_on);
  if (create.comment) {
    view.properties["comment"] = *create.comment;
  }
  ApplyProperties(view, create.properties);
  if (statement.session.settings.IsSet(plan::kColumnLabelKey)) {
    view.properties[plan::kColumnLabelKey] = analyzer.ColumnLabel();
  }
  CheckDefinition(statement, view);
  return view;
}

}  // namespace

bool ClaimName(Statement& statement, const ast::CreateTable& create, LockMode mode) {
  const TableName name = statement.planning.Qualify(create.name);
  const auto is_free = [&] {
    plan::At(create.name.position, [&] { statement.catalog().GetDatabase(name.database); });
    const std::optional<Table> existing = statement.catalog().FindTable(name);
    // A temporary table may hide a permanent one.
    if (existing && create.temporary && !existing->temporary && !create.if_not_exists) {
      return true;
    }
    if (existing && !create.if_not_exists) {
      throw AlreadyExists(*existing, create.name.position);
    }
    return !existing;
  };
  // Looking first spares a nightly CREATE TABLE IF NOT EXISTS the wait for the table's readers.
  if (!is_free()) {
    return false;
  }
  if (!create.temporary) {
    AcquireLock(statement.tables, {mode, name});
  }
  return is_free();
}

void CheckTableToFill(Statement& statement, const Table& table) {
  CheckDefinition(statement, table);
  if (!ListDataFiles(statement.fs, table.location).value_or(Listing()).empty()) {
    throw Error(ErrorCode::kInvalidPath, table.location + " already holds data files",
                "Give the new table an empty LOCATION, or move those files away.");
  }
}

std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::CreateTable& create) {
  if (!create.query || !ClaimName(statement, create, LockMode::kOverwrite)) {
    return {};
  }
  if (!create.columns.empty()) {
    throw Error(ErrorCode::kInvalid, "CREATE TABLE ... AS SELECT takes its columns from the query",
                "Leave out the column list, and use aliases.");
  }
  Table table = DefineTable(statement, create);
  plan::Analyzer analyzer(statement.planning);
  plan::Query query = analyzer.AnalyzeQuery(*create.query);
  TakeColumns(table, query);
  FitToSerde(statement, table);
  query = analyzer.CastColumns(std::move(query), FieldTypes(table.AllColumns()));
  CheckTableToFill(statement, table);
  const std::vector<plan::Column> keys = query.distribution;
  query = plan::NumberFiles(analyzer, std::move(query), table,
                            table.IsPartitioned() ? std::vector<plan::Column>() : keys, {});
  query = plan::SortForTable(std::move(query), table);
  std::vector<PlannedWrite> writes = {MakePlannedWrite({std::move(table)}, std::move(query))};
  OptimizeWrites(statement, writes);
  return writes;
}

Rows Run(Statement& statement, const ast::CreateTable& create) {
  if (create.query) {
    RunWrites(statement, PlanWrites(statement, create));
    return {};
  }
  if (!ClaimName(statement, create, LockMode::kExclusive)) {
    return {};
  }
  Table table = DefineTable(statement, create);
  // What lies at a managed table's default location is the warehouse's own.
  const bool is_ours = !create.location && !create.external && IsTransactional(table);
  Publication publication(statement.tables);
  const std::optional<AdoptWrites> adoption = MeetFiles(
      statement.tables, publication, table, FindAcidDirectories(statement.tables, table), is_ours);
  CheckDefinition(statement, table);
  if (!table.IsPartitioned() && !statement.fs.Stat(table.location)) {
    table.statistics = {.rows = 0};
  }
  publication.MakeDirectories(table.location);
  publication.Change(PutTable{std::move(table)});
  if (adoption) {
    publication.Change(*adoption);
  }
  publication.Commit();
  return {};
}

Rows Run(Statement& statement, const ast::CreateView& create) {
  Table view = DefineView(statement, create);
  statement.catalog().GetDatabase(view.name.database);
  AcquireLock(statement.tables, {LockMode::kExclusive, view.name});
  statement.catalog().GetDatabase(view.name.database);
  const std::optional<Table> existing = create.must_exist
                                            ? statement.GetTable(create.name)
                                            : statement.catalog().FindTable(view.name);
  if (existing && create.if_not_exists) {
    return {};
  }
  if (existing) {
    if (!create.replace || existing->kind != TableKind::kView) {
      throw AlreadyExists(*existing, create.name.position);
    }
    if (view.partition_columns != existing->partition_columns &&
        statement.catalog().CountPartitions(*existing) > 0) {
      throw Error(ErrorCode::kInvalid,
                  view.name.ToString() + " has partitions, so its partition columns cannot change",
                  "Drop the partitions first.");
    }
    view.id = existing->id;
    Properties kept = existing->properties;
    kept.erase(kAuthorProperty);  // The new query is its new owner's.
    kept.erase(plan::kColumnLabelKey);
    view.properties.merge(kept);
  }
  Publication publication(statement.tables);
  publication.Change(PutTable{std::move(view)});
  publication.Commit();
  return {};
}

}  // namespace skep
