// SELECT and EXPLAIN.

#include <chrono>

#include <fmt/format.h>

#include "base/strings.h"
#include "commands/query/commands.h"
#include "commands/write/planned_write.h"
#include "layout/storage_formats.h"
#include "plan/analyzer.h"
#include "plan/char_results.h"
#include "plan/distribution.h"
#include "plan/explain.h"
#include "table/kinds/kinds.h"

namespace skep {
namespace {

using Lines = std::vector<std::string>;

Lines DescribeScan(Statement& statement, const plan::Scan& scan, bool analyzed) {
  // EXPLAIN's own listing stays out of the counts.
  TableContext context = statement.Uncounted();
  const Statistics contents =
      TableFormatOf(*scan.table).Measure(context, *scan.table, scan.partitions);
  Lines lines = {
      "format: " + FormatName(scan.table->storage),
      fmt::format("files: {}, bytes: {}, rows: {}", contents.files, contents.bytes,
                  contents.rows ? std::to_string(*contents.rows) : "unknown"),
  };
  if (analyzed) {
    const auto& scans = statement.counts().scans;
    const ScanCounts read = scans.contains(scan.first) ? scans.at(scan.first) : ScanCounts();
    lines.push_back(fmt::format(
        "read: {} of {}, {}, {}, {}", read.partitions, Counted(scan.partition_count, "partition"),
        Counted(read.files, "file"), Counted(read.bytes, "byte"), Counted(read.rows, "row")));
  }
  return lines;
}

std::string DescribeTarget(const PlannedWrite& write) {
  const WriteSpec& spec = write.spec;
  const Table& table = spec.table;
  if (write.changes_rows) {
    return "Change rows of " + table.name.ToString();
  }
  std::string text =
      fmt::format("{} {} as {}",
                  table.id == TableId{} && table.kind != TableKind::kDirectory ? "Create"
                  : spec.overwrite                                             ? "Overwrite"
                                                                               : "Append to",
                  Lock{{}, table.name, spec.Scope()}.Describe(), FormatName(table.storage));
  if (!spec.dynamic_types.empty()) {
    const std::vector<std::string> names = FieldNames(table.partition_columns);
    text += ", partitioned by " +
            Join({names.end() - std::ssize(spec.dynamic_types), names.end()}, ", ");
  }
  return text;
}

// Runs the query for its counts, and returns the number of rows.
std::int64_t Discard(Statement& statement, const plan::Query& query) {
  std::int64_t rows = 0;
  const auto cursor = statement.Open(query);
  while (const Batch* batch = cursor->Next()) {
    rows += static_cast<std::int64_t>(batch->rows);
  }
  return rows;
}

}  // namespace

plan::Query Run(Statement& statement, const ast::QueryStatement& query) {
  plan::Analyzer analyzer(statement.planning);
  plan::Query planned =
      plan::GroupByReducer(analyzer.AnalyzeQuery(*query.query), statement.planning);
  planned = plan::ShowCharsUnpadded(std::move(planned), analyzer);
  statement.Optimize({&planned});
  return planned;
}

Rows Run(Statement& statement, const ast::Explain& explain) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::pair<std::string, plan::Query>> queries;
  std::vector<PlannedWrite> writes;
  std::visit(
      [&]<class Kind>(const Kind& node) {
        if constexpr (std::is_same_v<Kind, ast::QueryStatement>) {
          queries.emplace_back("", Run(statement, node));
        } else if constexpr (requires { PlanWrites(statement, node); }) {
          writes = PlanWrites(statement, node);
        }
      },
      explain.statement->node);
  if (queries.empty() && writes.empty()) {
    return TextColumn("Explain", {"This statement runs no query."});
  }
  for (const PlannedWrite& write : writes) {
    queries.emplace_back(DescribeTarget(write), write.query);
  }

  // As in Hive, EXPLAIN ANALYZE runs the query of a write but writes nothing.
  const auto held = explain.analyze ? HoldSource(statement, writes) : nullptr;
  std::int64_t rows = 0;
  for (const auto& [target, query] : queries) {
    rows += explain.analyze ? Discard(statement, query) : 0;
  }
  if (!writes.empty() && writes[0].source) {
    queries.emplace(queries.begin(), "Read once, as the shared source", *writes[0].source);
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  Lines lines;
  const auto notes = [&](const plan::Scan& scan) {
    return DescribeScan(statement, scan, explain.analyze);
  };
  for (const auto& [target, query] : queries) {
    if (!target.empty()) {
      lines.push_back(target);
    }
    for (const std::string& line : plan::Explain(*query.plan, notes)) {
      lines.push_back(target.empty() ? line : "  " + line);
    }
  }
  if (explain.analyze) {
    lines.push_back(fmt::format("result: {} in {:.3f} s", Counted(rows, "row"), time.count()));
    lines.push_back("file-system calls: " + statement.fs.Summary());
  }
  return TextColumn("Explain", lines);
}

}  // namespace skep
