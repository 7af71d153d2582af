// `skep import`, and temporary tables of a caller's rows.

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "commands/write/commands.h"
#include "commands/write/directory_columns.h"
#include "commands/write/query_of_files.h"
#include "commands/write/write_transaction.h"
#include "ddl/create_rules.h"
#include "ddl/definition_text.h"
#include "ddl/table_definition.h"
#include "format/losses.h"
#include "fs/paths.h"
#include "import/names.h"
#include "import/source.h"
#include "import/streaming_log.h"
#include "inspect/file_description.h"
#include "layout/storage_formats.h"
#include "table/file_formats.h"
#include "table/scan/other_table_search.h"

namespace skep {
namespace {

// The indexes of the columns, with those that partition the table last.
std::vector<std::size_t> TableOrder(const std::vector<Field>& columns,
                                    const std::vector<std::string>& partition_by) {
  std::vector<std::size_t> order(columns.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::size_t> keys;
  for (const std::string& given : partition_by) {
    const std::optional<std::size_t> index = FindField(columns, importing::CleanName(given));
    if (!index) {
      throw Error(ErrorCode::kColumnNotFound,
                  fmt::format("--partition-by names '{}', which is not a column", given),
                  fmt::format("The columns are {}.", Join(FieldNames(columns), ", ")));
    }
    if (std::erase(order, *index) == 0) {
      throw Error(ErrorCode::kDuplicateColumn,
                  fmt::format("--partition-by names '{}' twice", given));
    }
    keys.push_back(*index);
  }
  order.insert(order.end(), keys.begin(), keys.end());
  return order;
}

template <class T>
std::vector<T> Reordered(const std::vector<T>& items, const std::vector<std::size_t>& order) {
  return Transformed(order, [&](std::size_t i) { return items[i]; });
}

class ReorderedRows final : public RowSource {
 public:
  ReorderedRows(RowSource& rows, const std::vector<std::size_t>& order)
      : rows_(rows), order_(order), columns_(Reordered(rows.columns(), order)) {}

  const std::vector<Field>& columns() const override { return columns_; }

  void Read(const Consumer& consume) override {
    rows_.Read(
        [&](const Batch& batch) { consume({batch.rows, Reordered(batch.columns, order_)}); });
  }

 private:
  RowSource& rows_;
  const std::vector<std::size_t>& order_;
  const std::vector<Field> columns_;
};

// Text that lies beside another table's files is not that table's.
bool MayBeColumnar(const FileInfo& file) {
  return file.path.ends_with(".parquet") || file.path.ends_with(".orc");
}

// ORC, Parquet or Avro files, as a table that reads them where they lie.
struct FilesTable {
  Table table;
  std::vector<Field> columns;  // Those to import: all but the partition columns that fill gaps.
  // For each partition column, the files' own column whose gaps it fills, if there is one.
  std::vector<std::optional<std::size_t>> fills;
};

// A column that all the files have stays theirs. One that only some have is filled up from the
// directories of its name, which make a further column if its type cannot read them.
FilesTable TableOfFiles(Statement& statement, const Listing& files, const TableName& name,
                        DirectoryColumns& directories) {
  FileDescription all = DescribeFiles(statement.tables, files, Twins::kReadByPosition);
  if (all.format == FileFormat::kText) {
    throw Error(ErrorCode::kCorruptFile, files[0].path + " is not the format that its name says");
  }
  if (all.has_events) {
    throw Error(ErrorCode::kInvalid,
                "the files are a transactional table's, so some of their rows may be deleted",
                "Use skep attach on the table's directory.");
  }
  Table table{.name = name, .kind = TableKind::kExternal, .location = ParentPath(files[0].path)};
  SetStoredAs(table.storage, all.format);
  directories.LeaveOut([&](const Field& column) {
    return FindField(all.columns, column.name) && !all.lacking.contains(column.name);
  });
  std::vector<Field> columns = all.columns;
  std::vector<std::optional<std::size_t>> fills(directories.columns().size());
  for (std::size_t i = 0; i < fills.size(); ++i) {
    const std::optional<std::size_t> own = FindField(all.columns, directories.columns()[i].name);
    if (own && directories.TryType(i, all.columns[*own].type)) {
      fills[i] = own;
    } else {
      columns.push_back(directories.columns()[i]);
    }
    Field& key = table.partition_columns.emplace_back(directories.columns()[i]);
    while (FindField(all.columns, key.name)) {
      key.name += '=';
    }
  }
  table.storage.columns = std::move(all.columns);
  table.properties = std::move(all.properties);
  table.properties.merge(ReadingByName());
  if (!statement.settings.Flag(kLossyRewrites)) {
    table.properties.emplace(kLosslessReads, "true");
  }
  return {std::move(table), std::move(columns), std::move(fills)};
}

// A query of the columns to import, in which no text stands for NULL.
plan::Query ScanTableOfFiles(Statement& statement, plan::Analyzer& analyzer,
                             const FilesTable& source, const Listing& files,
                             const DirectoryColumns& directories) {
  plan::Query query =
      QueryOfFiles(statement, analyzer, source.table, files, source.table.storage,
                   [&](const FileInfo& file) { return directories.PartitionOf(file.path); });
  const plan::ExprPtr default_name =
      plan::MakeConstant(Value::String(statement.settings.Text("hive.exec.default.partition.name")),
                         TypeKind::kString);
  const FunctionContext& functions = statement.planning.functions;
  plan::Project project;
  std::vector<plan::Column> output = query.plan->output;
  const auto compute = [&](const plan::ExprPtr& value, const std::string& name) {
    return output.emplace_back(analyzer.Materialize(value, name, project.computed));
  };
  const std::vector<plan::Column> scanned = query.columns;
  const std::size_t width = source.table.storage.columns.size();
  query.columns.resize(width);
  for (std::size_t i = 0; i < source.fills.size(); ++i) {
    const plan::Column& key = scanned[width + i];
    const bool shows_default = analyzer.ShowsDefaultPartition(key.id);
    plan::ExprPtr value = plan::MakeColumn(key);
    if (shows_default) {
      value = plan::CallFunction("nullif", {value, default_name}, functions);
    }
    if (const std::optional<std::size_t>& place = source.fills[i]) {
      const plan::Column& own = scanned[*place];
      query.columns[*place] = compute(
          plan::CallFunction("coalesce", {plan::MakeColumn(own), value}, functions), own.name);
    } else {
      query.columns.push_back(shows_default ? compute(value, key.name) : key);
    }
  }
  if (!project.computed.empty()) {
    query.plan = plan::MakePlan(std::move(project), {query.plan}, std::move(output));
  }
  return query;
}

std::vector<Field> WithCleanNames(std::vector<Field> columns) {
  const std::vector<std::string> names = importing::DistinctNames(FieldNames(columns));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].name = names[i];
  }
  return columns;
}

// Delimited text would otherwise break a row whose string holds a separator or a line break.
void EscapeSeparators(Storage& storage) {
  if (storage.serde == DelimitedSerDe()) {
    storage.serde_properties["escape.delim"] = "\\";
    storage.serde_properties["serialization.escape.crlf"] = "true";
  }
}

}  // namespace

importing::Context ImportContext(Statement& statement, const ImportOptions& options) {
  const TableContext& tables = statement.tables;
  return {options, tables.fs, tables.settings, tables.cancellation, tables.warnings, tables.inform};
}

ImportReport Import(Statement& statement, const ImportOptions& options) {
  ast::CreateTable create;
  create.name = ParseTableName(options.table);
  create.file_format = {.name = ToLower(options.stored_as)};
  LockNewName(statement, create, LockMode::kOverwrite);

  importing::Context context = ImportContext(statement, options);
  const Listing files = importing::FindFiles(context);
  const std::string top = CommonDirectory(files, options.files);
  // Names come first, since the mixed files of such a table would fail with another error.
  const bool is_named_columnar = std::ranges::any_of(files, MayBeColumnar);
  if (is_named_columnar) {
    RefuseOtherTables(statement.fs, files, top);
  }
  importing::RefuseUncommittedFiles(context, files, top);
  DirectoryColumns directories(files, top,
                               statement.settings.Text("hive.exec.default.partition.name"));
  std::optional<FilesTable> columnar;
  std::unique_ptr<RowSource> own_text;
  std::optional<RowsWithDirectories> text;
  std::string current_path = files[0].path;
  if (!directories.columns().empty()) {
    context.starts_file = [&](const std::string& path) { current_path = path; };
  }
  if (importing::AreColumnar(context, files)) {
    if (!is_named_columnar) {
      RefuseOtherTables(statement.fs, files, top);
    }
    columnar = TableOfFiles(statement, files, statement.planning.Qualify(create.name), directories);
  } else {
    own_text = importing::OpenText(context, files);
    text.emplace(*own_text, directories, current_path);
  }
  if (!directories.columns().empty()) {
    statement.Inform(
        fmt::format("The directories' names give the values of {}, where the files have none.",
                    Join(FieldNames(directories.columns()), ", ")));
  }
  const std::vector<Field> columns = WithCleanNames(text ? text->columns() : columnar->columns);
  const std::vector<std::size_t> order = TableOrder(columns, options.partition_by);
  create.columns = Reordered(columns, order);
  const auto keys = create.columns.end() - std::ssize(options.partition_by);
  create.partition_columns.assign(keys, create.columns.end());
  create.columns.erase(keys, create.columns.end());

  Table table = DefineTable(statement, create);
  EscapeSeparators(table.storage);
  CheckTableToFill(statement, table);
  ImportReport report{Join(CreateTableLines(table), "\n")};
  if (options.dry_run) {
    return report;
  }
  WriteTransaction transaction(statement);
  if (text) {
    ReorderedRows rows(*text, order);
    transaction.Feed({table}, rows);
  } else {
    plan::Analyzer analyzer(statement.planning);
    plan::Query query = ScanTableOfFiles(statement, analyzer, *columnar, files, directories);
    query.columns = Reordered(query.columns, order);
    transaction.Run(analyzer, {table}, std::move(query));
  }
  for (const WrittenPartition& written : transaction.To(table).Written()) {
    report.rows += CountRows(written);
  }
  transaction.Commit();
  return report;
}

void CreateTemporaryTable(Statement& statement, const std::string& name, RowSource& rows) {
  ast::CreateTable create;
  create.name = ParseTableName(name);
  create.temporary = true;
  create.columns = rows.columns();
  for (Field& column : create.columns) {
    column.name = ToLower(column.name);
  }
  create.file_format = {.name = "orc"};
  create.properties = {{"orc.compress", "NONE"}, {"transactional", "false"}};
  LockNewName(statement, create, LockMode::kOverwrite);
  const Table table = DefineTable(statement, create);
  CheckTableToFill(statement, table);
  WriteTransaction transaction(statement);
  transaction.Feed({table}, rows);
  transaction.Commit();
}

}  // namespace skep
