#include "commands/define/stored_partition_columns.h"

#include "commands/write/directory_columns.h"
#include "commands/write/query_of_files.h"
#include "functions/cast.h"
#include "layout/column_renames.h"
#include "layout/storage_formats.h"
#include "layout/text_serde.h"
#include "plan/rewrites.h"

namespace skep {
namespace {

// Whether each value that the files have for the data column is the one that their directory names.
bool RepeatsDirectories(Statement& statement, Table table, std::size_t column,
                        const Listing& files) {
  const Field own = table.storage.columns[column];
  if (!CanCast(TypeKind::kString, own.type)) {
    return false;
  }
  DirectoryColumns directories(files, table.location,
                               statement.settings.Text("hive.exec.default.partition.name"));
  directories.LeaveOut([&](const Field& key) { return key.name != own.name; });
  directories.TryType(0, TypeKind::kString);
  table.partition_columns = {{own.name + "=", TypeKind::kString}};
  plan::Analyzer analyzer(statement.planning);
  const plan::Query all =
      QueryOfFiles(statement, analyzer, table, files, table.storage,
                   [&](const FileInfo& file) { return directories.PartitionOf(file.path); });

  const FunctionContext& functions = statement.planning.functions;
  const plan::ExprPtr stored = plan::MakeColumn(all.columns[column]);
  const plan::ExprPtr named =
      plan::CastAsWritten(plan::MakeColumn(all.columns.back()), own.type, functions);
  const plan::ExprPtr differs =
      plan::AllOf({plan::CallFunction("isnotnull", {stored}, functions),
                   plan::CallFunction(
                       "not", {plan::CallFunction("<=>", {stored, named}, functions)}, functions)});
  const std::vector<plan::Column> output = {all.columns[column]};
  const plan::PlanPtr first = plan::Stack(plan::Limit{1, 0}, plan::AddFilter(all.plan, differs));
  const plan::Query query{plan::PruneColumns(first, plan::IdsOf(output)), output};
  return statement.Open(query)->Next() == nullptr;
}

}  // namespace

void SetAsidePartitionColumns(Statement& statement, Table& table, const TreeLayout& layout,
                              const Listing& samples) {
  const bool is_text = TraitsOf(table.storage).has_lines;
  const bool are_read_by_name = !is_text || FindTextSerde(table.storage.serde) == TextSerde::kJson;
  std::vector<Field>& columns = table.storage.columns;
  ColumnRenames renames;
  const Table as_stored = table;
  for (std::size_t level = 0; level < table.partition_columns.size(); ++level) {
    Field& key = table.partition_columns[level];
    const std::optional<std::size_t> index = FindField(columns, key.name);
    if (!index) {
      continue;
    }
    // A transactional table's files cannot be read one by one, and were written for its
    // directories.
    const bool is_copy =
        are_read_by_name &&
        (!layout.acid_directories.empty() ||
         RepeatsDirectories(statement, as_stored,
                            FindField(as_stored.storage.columns, key.name).value(), samples));
    if (is_copy && !is_text && AreValuesOf(columns[*index].type, layout.partition_texts[level])) {
      key.type = columns[*index].type;
    }
    if (is_copy && columns.size() > 1) {
      columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(*index));
      continue;
    }
    columns[*index].name += "_in_file";
    if (are_read_by_name) {
      renames.push_back({.from = key.name, .to = columns[*index].name});
    }
  }
  WriteRenames(renames, table.properties);
}

}  // namespace skep
