// ANALYZE TABLE and ALTER TABLE ... UPDATE STATISTICS.

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "commands/maintain/commands.h"
#include "commands/write/write_transaction.h"
#include "ddl/table_definition.h"
#include "fs/trees.h"
#include "inspect/column_profile.h"
#include "layout/storage_formats.h"
#include "model/capabilities.h"
#include "model/column_statistics.h"
#include "plan/analyzer.h"
#include "plan/partition_spec.h"
#include "plan/rewrites.h"
#include "table/avro_schema.h"
#include "table/commit/locking.h"
#include "table/kinds/kinds.h"
#include "table/partitions.h"
#include "table/scan/listing.h"

namespace skep {
namespace {

struct AnalyzedPartition {
  std::shared_ptr<const Partition> partition;  // As it was when it was read.
  Statistics statistics;
  std::vector<Properties> columns;
};

const Field& ColumnWithStatistics(const Table& table, const std::string& name) {
  const Field& column = table.storage.columns[DataColumnIndex(table, name)];
  if (column.type.IsNested()) {
    throw Error(ErrorCode::kArgumentType, fmt::format("column '{}' is {}, which has no statistics",
                                                      name, column.type.ToString()));
  }
  return column;
}

std::vector<Field> ColumnsToAnalyze(const Table& table, const ast::Analyze& analyze) {
  std::vector<Field> columns = Transformed(
      analyze.columns, [&](const std::string& name) { return ColumnWithStatistics(table, name); });
  if (analyze.for_columns && columns.empty()) {
    std::ranges::copy_if(table.storage.columns, std::back_inserter(columns),
                         [](const Field& column) { return !column.type.IsNested(); });
  }
  return columns;
}

class TableAnalysis {
 public:
  TableAnalysis(Statement& statement, const Table& table, const ast::Analyze& analyze)
      : statement_(statement),
        table_(table),
        no_scan_(analyze.no_scan),
        columns_(ColumnsToAnalyze(table, analyze)),
        total_(FieldTypes(columns_)) {}

  void Read(Partition partition) {
    AnalyzedPartition& analyzed = partitions_.emplace_back();
    analyzed.partition = std::make_shared<const Partition>(std::move(partition));
    analyzed.statistics =
        TableFormatOf(table_).Measure(statement_.tables, table_, {&analyzed.partition, 1});
    // Some files count their own rows.
    if (no_scan_ && !TraitsOf(*analyzed.partition->storage).counts_its_rows) {
      return;
    }
    ProfileSink sink(FieldTypes(columns_));
    statement_.Run(QueryOf(analyzed.partition), sink);
    analyzed.statistics.rows = sink.total().rows;
    for (const ColumnProfile& column : sink.total().columns) {
      analyzed.columns.push_back(column.Statistics(statement_.planning.functions.zone));
    }
    total_.Merge(sink.total());
  }

  // Writers ran on while the rows were read, and are held off only now.
  void Commit() {
    statement_.EndReading();
    AcquireLock(statement_.tables, {LockMode::kPublish, table_.name});
    Table now = statement_.catalog().GetTable(table_.name);
    LoadAvroSchema(statement_.fs, now);
    if (now.id != table_.id || (!table_.version && now.storage.columns != table_.storage.columns)) {
      throw Error(ErrorCode::kInvalid, now.name.ToString() + " was redefined while it was analyzed",
                  "Run the statement again.");
    }
    RecordTotals(now);
    Publication publication(statement_.tables);
    publication.Change(PutTable{now});
    std::vector<std::string> reports;
    for (const AnalyzedPartition& analyzed : partitions_) {
      auto partition = FindPartitionOrTable(statement_.catalog(), now, analyzed.partition->name);
      if (!partition || WasWritten(*analyzed.partition, *partition)) {
        continue;
      }
      partition->statistics = analyzed.statistics;
      for (std::size_t i = 0; i < analyzed.columns.size(); ++i) {
        SetColumnStatistics(partition->properties, columns_[i].name, analyzed.columns[i]);
      }
      publication.Change(RecordPartition(now, *partition));
      reports.push_back(DescribeContents(now, *partition));
    }
    publication.Commit();
    for (const std::string& report : reports) {
      statement_.Inform(report);
    }
  }

 private:
  static bool WasWritten(const Partition& before, const Partition& after) {
    const Statistics old = before.statistics.value_or(Statistics());
    const Statistics current = after.statistics.value_or(Statistics());
    return old.files != current.files || old.bytes != current.bytes;
  }

  plan::Query QueryOf(const std::shared_ptr<const Partition>& partition) const {
    plan::Analyzer analyzer(statement_.planning);
    const plan::PlanPtr whole = analyzer.ScanTable(table_, "", {}).plan;
    plan::Scan scan = *whole->As<plan::Scan>();
    scan.partitions = {partition};
    plan::Query query{plan::MakePlan(std::move(scan), {}, whole->output)};
    for (const Field& column : columns_) {
      query.columns.push_back(whole->output[DataColumnIndex(table_, column.name)]);
    }
    std::vector<plan::Computed> copies;
    if (query.columns.empty()) {
      const plan::ExprPtr row = plan::MakeConstant(Value::Boolean(true), TypeKind::kBoolean);
      query.columns.push_back(analyzer.Materialize(row, "row", copies));
    }
    query.plan = plan::PruneColumns(plan::AddProject(query.plan, std::move(copies)),
                                    plan::IdsOf(query.columns));
    return query;
  }

  // Some partitions say of the whole table only that it has at least their distinct values.
  void RecordTotals(Table& table) const {
    const bool whole = !table.IsPartitioned() ||
                       statement_.catalog().CountPartitions(table) == std::ssize(partitions_);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::string& name = columns_[i].name;
      Properties found = total_.columns[i].Statistics(statement_.planning.functions.zone);
      if (!whole) {
        const std::int64_t distinct = ParseInt64(found["numDVs"]).value_or(0);
        found = GetColumnStatistics(table.properties, name);
        if (distinct > DistinctValues(table.properties, name).value_or(0)) {
          found["numDVs"] = std::to_string(distinct);
        }
      }
      SetColumnStatistics(table.properties, name, found);
    }
  }

  Statement& statement_;
  const Table& table_;
  const bool no_scan_;
  const std::vector<Field> columns_;
  RowsProfile total_;
  std::vector<AnalyzedPartition> partitions_;
};

std::int64_t StatisticCount(const std::string& key, const std::string& value) {
  const std::int64_t count = ParseInt64(value).value_or(-1);
  if (count < 0) {
    throw Error(ErrorCode::kInvalid, fmt::format("{} must be a whole number that is not negative, "
                                                 "not {}",
                                                 key, QuoteString(value)));
  }
  return count;
}

void UpdateRowCount(Statement& statement, Partition& partition, const ast::PropertyList& given) {
  for (const auto& [key, value] : given) {
    if (key != "numRows" && key != "rawDataSize") {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("UPDATE STATISTICS sets numRows or rawDataSize, not '{}'", key));
    }
    const std::int64_t count = StatisticCount(key, value);
    if (key == "numRows") {
      if (!partition.statistics) {
        partition.statistics = Measure(ListDataFiles(statement.fs, partition.location));
      }
      partition.statistics->rows = count;
    }
  }
}

void UpdateColumnStatistics(Properties& properties, const ast::alter::UpdateStatistics& update) {
  Properties statistics = GetColumnStatistics(properties, update.column);
  for (const auto& [key, value] : update.properties) {
    if (std::ranges::count(kColumnStatistics, key) == 0) {
      throw Error(ErrorCode::kInvalid, fmt::format("a column has no statistic called '{}'", key),
                  fmt::format("It has {}.",
                              Join({kColumnStatistics.begin(), kColumnStatistics.end()}, ", ")));
    }
    statistics[key] = key.starts_with("num") ? std::to_string(StatisticCount(key, value)) : value;
  }
  SetColumnStatistics(properties, update.column, statistics);
}

}  // namespace

Rows Run(Statement& statement, const ast::Analyze& analyze) {
  const Table table = plan::At(analyze.table.position, [&] {
    return statement.planning.open_table(statement.planning.Qualify(analyze.table));
  });
  RequireTable(table, "analyze");
  if (CapabilitiesOf(table).has_snapshots) {
    statement.tables.transaction.TakeSnapshots({&table.id, 1});
  }
  statement.Optimize({});  // Lets commits to an Iceberg table go on.
  TableAnalysis analysis(statement, table, analyze);
  for (Partition& partition : NamedPartitions(statement, table, analyze.partition)) {
    analysis.Read(std::move(partition));
  }
  analysis.Commit();
  return {};
}

void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::UpdateStatistics& update) {
  Table table = statement.LockTable(alter.name, LockMode::kPublish);
  RequireTable(table, "set statistics of");
  const bool of_table = alter.partition.empty();
  Publication publication(statement.tables);
  if (update.column.empty()) {
    Partition partition = of_table && !table.IsPartitioned()
                              ? WholeTable(table)
                              : plan::GetPartition(statement.planning, table, alter.partition);
    UpdateRowCount(statement, partition, update.properties);
    publication.Change(RecordPartition(table, partition));
  } else if (ColumnWithStatistics(table, update.column); of_table) {
    UpdateColumnStatistics(table.properties, update);
    publication.Change(PutTable{table});
  } else {
    Partition partition = plan::GetPartition(statement.planning, table, alter.partition);
    UpdateColumnStatistics(partition.properties, update);
    publication.Change(MakePutPartition(table, std::move(partition)));
  }
  publication.Commit();
}

}  // namespace skep
