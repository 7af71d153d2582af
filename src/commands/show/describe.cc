// DESCRIBE, in the layout of Hive's command line, which scripts take apart.

#include <array>
#include <chrono>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "commands/show/commands.h"
#include "commands/show/describe_output.h"
#include "ddl/table_definition.h"
#include "fs/paths.h"
#include "layout/partition_name.h"
#include "layout/storage_formats.h"
#include "layout/text_serde.h"
#include "model/column_statistics.h"
#include "model/shown_properties.h"
#include "plan/partition_spec.h"

namespace skep {
namespace {

// As Java prints a date: "Fri Dec 25 10:03:16 UTC 2026".
std::string JavaDate(std::int64_t seconds) {
  return fmt::format("{:%a %b %d %T UTC %Y}",
                     std::chrono::sys_seconds(std::chrono::seconds(seconds)));
}

void DescribeStorage(DescribeOutput& out, const Storage& storage) {
  const auto orders = Transformed(storage.bucketing.sorted_by, [](const SortColumn& column) {
    return fmt::format("Order(col:{}, order:{})", column.name, column.ascending ? 1 : 0);
  });
  out.Section("# Storage Information");
  out.Line("SerDe Library:", storage.serde.empty() ? "null" : storage.serde);
  out.Line("InputFormat:", storage.input_format);
  out.Line("OutputFormat:", storage.output_format);
  out.Line("Compressed:", "No");
  out.Line("Num Buckets:",
           std::to_string(storage.bucketing.count > 0 ? storage.bucketing.count : -1));
  out.Line("Bucket Columns:", "[" + Join(storage.bucketing.columns, ", ") + "]");
  out.Line("Sort Columns:", "[" + Join(orders, ", ") + "]");
  if (storage.skew.as_directories) {
    out.Line("Stored As SubDirectories:", "Yes");
  }
  if (!storage.skew.columns.empty()) {
    std::vector<std::string> values =
        Transformed(storage.skew.values, [](const std::vector<std::string>& value) {
          return "[" + DescribeOutput::Escaped(Join(value, ", ")) + "]";
        });
    out.Line("Skewed Columns:", "[" + Join(storage.skew.columns, ", ") + "]");
    out.Line("Skewed Values:", "[" + Join(values, ", ") + "]");
  }
  if (!storage.serde_properties.empty()) {
    out.Parameters("Storage Desc Params:", storage.serde_properties);
  }
}

Properties TableParameters(Catalog& catalog, const Table& table) {
  if (!table.IsPartitioned()) {
    return ShownProperties(table, table.statistics);
  }
  const std::vector<Partition> partitions = catalog.ListPartitions(table);
  Statistics total{.rows = 0};
  for (const Partition& partition : partitions) {
    total += partition.statistics.value_or(Statistics());
  }
  Properties properties = ShownProperties(table, total);
  properties["numPartitions"] = std::to_string(partitions.size());
  return properties;
}

void DescribeDetails(DescribeOutput& out, Catalog& catalog, const Table& table) {
  out.Section("# Detailed Table Information");
  out.Line("Database:", table.name.database);
  out.Line("OwnerType:", "USER");
  out.Line("Owner:", table.owner);
  out.Line("CreateTime:", JavaDate(table.created));
  out.Line("LastAccessTime:", "UNKNOWN");
  out.Line("Retention:", "0");
  if (table.kind != TableKind::kView) {
    out.Line("Location:", LocationUri(table.location));
  }
  out.Line("Table Type:", KindText(table.kind));
  out.Parameters("Table Parameters:", TableParameters(catalog, table));
  DescribeStorage(out, table.storage);
  out.Constraints(table);
  if (table.kind == TableKind::kView) {
    out.Section("# View Information");
    std::string label = "View Original Text:";
    for (const std::string& line : Split(table.view.text, '\n')) {
      out.Line(std::exchange(label, ""), line);
    }
  }
}

void DescribeDetails(DescribeOutput& out, const Table& table, const Partition& partition) {
  out.Section("# Detailed Partition Information");
  out.Line("Partition Value:",
           "[" + DescribeOutput::Escaped(Join(PartitionTexts(partition.name), ", ")) + "]");
  out.Line("Database:", table.name.database);
  out.Line("Table:", table.name.table);
  out.Line("CreateTime:", JavaDate(partition.created));
  out.Line("LastAccessTime:", "UNKNOWN");
  if (table.kind != TableKind::kView) {
    out.Line("Location:", LocationUri(partition.location));
  }
  out.Parameters("Partition Parameters:",
                 ShownProperties({.properties = partition.properties, .created = partition.created},
                                 partition.statistics));
  DescribeStorage(out, *partition.storage);
}

std::string BracedList(const Properties& properties) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : properties) {
    pairs.push_back(DescribeOutput::Escaped(key) + "=" + DescribeOutput::Escaped(value));
  }
  return "{" + Join(pairs, ", ") + "}";
}

// The parts of Hive's one-line dump that scripts look for.
std::string SummaryText(Catalog& catalog, const Table& table,
                        const std::optional<Partition>& partition) {
  const Storage& storage = partition ? *partition->storage : table.storage;
  return fmt::format(
      "{}(tableName:{}, dbName:{}, owner:{}, location:{}, inputFormat:{}, outputFormat:{}, "
      "serializationLib:{}, parameters:{}, tableType:{})",
      partition ? "Partition" : "Table", table.name.table, table.name.database, table.owner,
      LocationUri(partition ? partition->location : table.location), storage.input_format,
      storage.output_format, storage.serde,
      BracedList(partition ? ShownProperties({.created = partition->created}, partition->statistics)
                           : TableParameters(catalog, table)),
      KindText(table.kind));
}

std::vector<Field> FollowPath(std::vector<Field> fields, const std::vector<std::string>& path) {
  Field found;
  for (const std::string& name : path) {
    const std::optional<std::size_t> index = FindField(fields, name);
    if (!index) {
      throw Error(ErrorCode::kColumnNotFound, fmt::format("there is no column or field '{}'", name),
                  SuggestName(name, FieldNames(fields)));
    }
    found = fields[*index];
    fields = found.type.children();
    if (found.type.kind() == TypeKind::kArray) {
      fields = {{"$elem$", found.type.element()}};
    } else if (found.type.kind() == TypeKind::kMap) {
      fields = {{"$key$", found.type.map_key()}, {"$value$", found.type.map_value()}};
    }
  }
  if (found.type.kind() != TypeKind::kStruct) {
    fields = {found};
  }
  for (Field& field : fields) {
    field.comment = "from deserializer";
  }
  return fields;
}

// Hive asks the SerDes of CSV and JSON for their columns, and says so.
std::vector<Field> ShownColumns(const Storage& storage) {
  std::vector<Field> columns = storage.columns;
  const std::optional<TextSerde> serde = FindTextSerde(storage.serde);
  if (serde == TextSerde::kCsv || serde == TextSerde::kJson || serde == TextSerde::kOpenXJson) {
    for (Field& column : columns) {
      column.comment = column.comment.empty() ? "from deserializer" : column.comment;
    }
  }
  return columns;
}

// Hive lists a column's statistics downwards.
void DescribeStatistics(DescribeOutput& out, const Field& column, const Properties& statistics) {
  constexpr std::array<const char*, kColumnStatistics.size()> kLabels = {
      "min",         "max",         "num_nulls", "distinct_count",
      "avg_col_len", "max_col_len", "num_trues", "num_falses"};
  out.Line("col_name", column.name);
  out.Line("data_type", column.type.ToString());
  for (std::size_t i = 0; i < kLabels.size(); ++i) {
    out.Line(kLabels.at(i), DescribeOutput::Escaped(
                                FindProperty(statistics, kColumnStatistics.at(i)).value_or("")));
  }
  out.Line("bitVector", "");
  out.Line("comment", column.comment);
}

// An Iceberg table has its metadata's columns, and the catalog's Java classes. Whoever is to mend
// one that cannot be opened needs to see what the catalog has.
Table TableToDescribe(Statement& statement, const ast::TableName& name) {
  Table record = statement.GetTable(name);
  try {
    Table shown = statement.GetShownTable(name);
    record.storage.columns = std::move(shown.storage.columns);
    shown.storage = std::move(record.storage);
    return shown;
  } catch (const Error& error) {
    if (!name.part.empty()) {
      throw;
    }
    statement.warnings.Add(fmt::format("This is only what the catalog has: {}.", error.what()));
    return record;
  }
}

}  // namespace

Rows Run(Statement& statement, const ast::DescribeTable& describe) {
  const Table table = TableToDescribe(statement, describe.table);
  std::optional<Partition> partition;
  if (!describe.partition.empty()) {
    partition = plan::GetPartition(statement.planning, table, describe.partition);
  }
  DescribeOutput out;
  const bool formatted = describe.detail == ast::Detail::kFormatted;
  if (const std::vector<std::string>& path = describe.column_path; !path.empty()) {
    const std::vector<Field> fields =
        FollowPath((partition ? PartitionAsTable(table, *partition) : table).AllColumns(), path);
    if (formatted && path.size() == 1 && fields[0].name == path[0]) {
      DescribeStatistics(
          out, fields[0],
          GetColumnStatistics(partition ? partition->properties : table.properties, path[0]));
    } else {
      out.Columns(fields);
    }
    return out.Finish();
  }
  if (formatted) {
    out.Header();
  }
  // Hive shows an Avro partition with the columns that it is read as.
  const bool has_own = partition && FileFormatOf(*partition->storage) != FileFormat::kAvro;
  out.Columns(ShownColumns(has_own ? *partition->storage : table.storage));
  if (table.IsPartitioned()) {
    out.Columns(formatted ? std::vector<Field>() : table.partition_columns);
  }
  if (table.IsPartitioned() && statement.settings.Flag("hive.display.partition.cols.separately")) {
    out.Section("# Partition Information");
    out.Header();
    out.Columns(table.partition_columns);
  }
  if (formatted && table.version && !table.version->partitioning.empty()) {
    out.Section("# Partition Transform Information");
    for (const std::string& term : table.version->partitioning) {
      out.Line(DescribeOutput::Escaped(term), "");
    }
  }
  if (formatted && partition) {
    DescribeDetails(out, table, *partition);
  } else if (formatted) {
    DescribeDetails(out, statement.catalog(), table);
  } else if (describe.detail == ast::Detail::kExtended) {
    out.Section(partition ? "Detailed Partition Information" : "Detailed Table Information",
                SummaryText(statement.catalog(), table, partition));
  }
  return out.Finish();
}

Rows Run(Statement& statement, const ast::DescribeDatabase& describe) {
  const Database database = statement.catalog().GetDatabase(describe.name);
  const bool parameters = describe.extended && !database.properties.empty();
  return TextRows({"db_name", "comment", "location", "owner_name", "owner_type", "parameters"},
                  {{database.name, database.comment, LocationUri(database.location), database.owner,
                    database.owner == "public" ? "ROLE" : "USER",
                    parameters ? BracedList(database.properties) : ""}});
}

}  // namespace skep
