#include "session/import.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/losses.h"
#include "fs/paths.h"
#include "import/names.h"
#include "import/source.h"
#include "layout/storage_formats.h"
#include "session/commands.h"
#include "session/definition_text.h"
#include "session/table_definition.h"
#include "session/writing.h"
#include "table/file_description.h"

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
  std::vector<T> reordered(order.size());
  std::ranges::transform(order, reordered.begin(), [&](std::size_t i) { return items[i]; });
  return reordered;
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

// ORC or Parquet files, as a table that reads them where they lie.
Table TableOfFiles(Statement& statement, const Listing& files, const TableName& name) {
  const FileDescription all = DescribeFiles(statement.fs, files, statement.session.settings);
  if (all.format == FileFormat::kText) {
    throw Error(ErrorCode::kCorruptFile, files[0].path + " is not the format that its name says");
  }
  if (all.has_events) {
    throw Error(ErrorCode::kInvalid,
                "the files are a transactional table's, so some of their rows may be deleted",
                "Use skep attach on the table's directory.");
  }
  Table table{.name = name, .kind = TableKind::kExternal, .location = ParentPath(files[0].path)};
  SetStoredAs(table.storage, all.format == FileFormat::kOrc ? "orc" : "parquet");
  table.storage.columns = all.columns;
  if (!statement.session.settings.Flag(kLossyRewrites)) {
    table.properties.emplace(kLosslessReads, "true");
  }
  return table;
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

ImportReport Import(Statement& statement, const ImportOptions& options) {
  ast::CreateTable create;
  create.name = ParseTableName(options.table);
  create.file_format = {.name = ToLower(options.stored_as)};
  ClaimName(statement, create, LockMode::kOverwrite);

  const importing::Context context{options,
                                   statement.fs,
                                   statement.session.settings,
                                   statement.control->cancellation,
                                   statement.warnings,
                                   statement.tables.note};
  const Listing files = importing::FindFiles(context);
  std::optional<Table> columnar;
  std::unique_ptr<RowSource> text;
  if (importing::AreColumnar(context, files)) {
    columnar = TableOfFiles(statement, files, statement.planning.Qualify(create.name));
  } else {
    text = importing::OpenText(context, files);
  }
  const std::vector<Field> columns =
      text ? text->columns() : WithCleanNames(columnar->storage.columns);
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
  Writing writing(statement);
  if (text) {
    ReorderedRows rows(*text, order);
    writing.Feed({table}, rows);
  } else {
    plan::Analyzer analyzer(statement.planning);
    plan::Query query = writing.ScanFiles(analyzer, table, *columnar, files, columnar->storage);
    query.columns = Reordered(query.columns, order);
    writing.Run(analyzer, {table}, std::move(query));
  }
  report.rows = writing.CountRows(table);
  writing.Commit();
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
  ClaimName(statement, create, LockMode::kOverwrite);
  const Table table = DefineTable(statement, create);
  CheckTableToFill(statement, table);
  Writing writing(statement);
  writing.Feed({table}, rows);
  writing.Commit();
}

}  // namespace skep
