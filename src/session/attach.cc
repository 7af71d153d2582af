#include "session/attach.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/resources.h"
#include "base/strings.h"
#include "fs/paths.h"
#include "import/source.h"
#include "layout/file_names.h"
#include "session/definition_text.h"
#include "session/table_definition.h"
#include "table/adoption.h"
#include "table/file_description.h"
#include "table/locking.h"
#include "table/partition_survey.h"
#include "table/placement.h"
#include "table/remedies.h"
#include "table/tree_layout.h"

namespace skep {
namespace {

// Evenly spread, with the first and the last among them.
Listing SampleFiles(const Listing& files) {
  constexpr std::size_t kMostSamples = 16;
  if (files.size() <= kMostSamples) {
    return files;
  }
  Listing samples;
  samples.reserve(kMostSamples);
  for (std::size_t i = 0; i < kMostSamples; ++i) {
    samples.push_back(files[i * (files.size() - 1) / (kMostSamples - 1)]);
  }
  return samples;
}

// Some programs write a partition column into the files as well.
void SetAsidePartitionColumns(Table& table, bool are_read_by_name) {
  std::vector<Field>& columns = table.storage.columns;
  for (const Field& key : table.partition_columns) {
    const std::optional<std::size_t> index = FindField(columns, key.name);
    if (index && are_read_by_name && columns.size() > 1) {
      columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(*index));
    } else if (index) {
      columns[*index].name += "_in_file";
    }
  }
}

void DescribeStorage(Statement& statement, const TreeLayout& layout, Table& table) {
  const Listing samples = SampleFiles(layout.files);
  const Settings& settings = statement.session.settings;
  const FileDescription description = DescribeFiles(statement.fs, samples, settings);
  const FileFormat format = description.format;
  if (format == FileFormat::kText) {
    const ImportOptions defaults;
    importing::TextDescription text = importing::DescribeTextFiles(
        {defaults, statement.fs, settings, statement.control->cancellation, statement.warnings,
         statement.tables.note},
        samples);
    table.storage = std::move(text.storage);
    table.properties.merge(text.table_properties);
  } else {
    SetStoredAs(table.storage, format == FileFormat::kOrc ? "orc" : "parquet");
    table.storage.columns = description.columns;
  }
  SetAsidePartitionColumns(table, /*are_read_by_name=*/format != FileFormat::kText);
  if (!layout.acid_directories.empty()) {
    const bool has_events = layout.has_events && format == FileFormat::kOrc;
    ApplyProperties(table, {{"transactional", "true"},
                            {"transactional_properties", has_events ? "default" : "insert_only"}});
  }
}

TreeNode ListTreeToAttach(Statement& statement, const std::string& location) {
  const auto enters = [](std::string_view name, std::size_t /*depth*/) {
    return !HoldsNoData(name) || (name.starts_with('_') && name.find('=') != name.npos);
  };
  std::optional<TreeNode> tree =
      ListTree(statement.fs, location, enters, statement.control->cancellation);
  if (!tree) {
    throw Error(ErrorCode::kInvalidPath, "there is no directory " + location,
                "To make a table of a single file, use skep import.");
  }
  for (const TreeNode& child : tree->children) {
    if (child.is_directory && IsSpareHomeName(child.name)) {
      statement.warnings.Add(fmt::format(
          "{} is left out. If it holds partitions, add each with ADD PARTITION ... LOCATION.",
          JoinPath(location, child.name)));
    }
  }
  return std::move(*tree);
}

// Locks the name, which must be free.
Table StartAttachedTable(Statement& statement, const std::string& location,
                         const std::string& name) {
  ast::CreateTable create;
  create.name = ParseTableName(name);
  create.external = true;
  create.location = location;
  Table table = DefineTable(statement, create);
  const auto require_free = [&] {
    statement.catalog().GetDatabase(table.name.database);
    if (statement.catalog().FindTable(table.name)) {
      throw Error(ErrorCode::kTableExists, fmt::format("{} already exists", table.name.ToString()),
                  "Choose another name. To add its new directories, use RECOVER PARTITIONS.");
    }
  };
  require_free();  // Without waiting for its readers.
  AcquireLock(statement.tables, {LockMode::kExclusive, table.name});
  require_free();
  return table;
}

}  // namespace

std::string Attach(Statement& statement, const std::string& location, const std::string& name) {
  Table table = StartAttachedTable(statement, location, name);
  TreeNode tree = ListTreeToAttach(statement, table.location);
  const TreeLayout layout = InferTreeLayout(
      tree, table.location, statement.session.settings.Text("hive.exec.default.partition.name"));
  if (layout.files.empty()) {
    throw Error(ErrorCode::kInvalidPath, table.location + " holds no data to take columns from",
                "Declare them with CREATE EXTERNAL TABLE.");
  }
  table.partition_columns = layout.partition_columns;
  DescribeStorage(statement, layout, table);
  Publication publication(statement.tables);
  MeetFiles(statement.tables, publication, table, layout.acid_directories, /*is_ours=*/false);
  CheckDefinition(statement, table);

  std::string ddl = Join(CreateTableLines(table), "\n") + ";\n";
  std::string summary =
      fmt::format("Attached {}: {} in {}", table.name.ToString(),
                  Counted(std::ssize(layout.files), "file"), FormatName(table.storage));
  publication.Change(PutTable{table});
  if (table.IsPartitioned()) {
    PartitionSurvey survey = SurveyPartitions(statement.tables, table, std::move(tree));
    WarnOfInvalidPaths(statement.warnings, survey);
    WarnOfRemarks(statement.warnings, survey);
    ddl += fmt::format("ALTER TABLE {} RECOVER PARTITIONS;\n", QuotedName(table));
    summary += ", " + Counted(std::ssize(survey.unregistered), "partition");
    publication.Change(PutPartitions{table.name, std::move(survey.unregistered)});
  }
  publication.Commit();
  statement.Note(summary);
  return ddl;
}

}  // namespace skep
