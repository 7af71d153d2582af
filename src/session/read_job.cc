// A query's splits, handed out to other processes.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "fs/paths.h"
#include "fs/trees.h"
#include "hiveql/parser.h"
#include "plan/analyzer.h"
#include "plan/rewrites.h"
#include "session/jobs.h"
#include "session/outcome.h"
#include "settings/resources.h"

namespace skep {
namespace {

// Each task runs the query on its own splits, so no row may depend on another.
const Table& OnlyTableOf(const plan::Query& query) {
  const Table* table = nullptr;
  bool is_simple = true;
  plan::ForEachNode(*query.plan, [&](const plan::Plan& node) {
    plan::ForEachSubquery(node, [&](const plan::Subquery&) { is_simple = false; });
    if (const auto* scan = node.As<plan::Scan>(); scan != nullptr && !scan->sample.IsSet()) {
      table = scan->table.get();
    } else if (node.As<plan::Filter>() == nullptr && node.As<plan::Project>() == nullptr) {
      is_simple = false;
    }
  });
  if (!is_simple || table == nullptr || table->temporary) {
    throw Error(ErrorCode::kUnsupported, "a job can only filter and project one permanent table");
  }
  return *table;
}

// An object's size is all that is known of it, and Skep never writes two under one name.
FileInfo VersionOf(FileSystem& fs, const FileSplit& split) {
  const FileInfo listed{split.path, split.file_size};
  return IsObjectPath(split.path) ? listed : fs.Stat(split.path).value_or(listed);
}

// Nothing keeps writers from a plain table while its tasks run.
class CheckedResult final : public Result {
 public:
  CheckedResult(std::unique_ptr<Result> rows, FileSystem& fs, Listing files)
      : rows_(std::move(rows)), fs_(fs), files_(std::move(files)) {}

  const std::vector<Field>& columns() const override { return rows_->columns(); }

  const Batch* Next() override {
    const Batch* batch = rows_->Next();
    if (batch == nullptr) {
      RequireUnchanged(fs_, std::exchange(files_, {}));
    }
    return batch;
  }

  void AppendText(std::string& out, const ColumnView& column, std::size_t row) const override {
    rows_->AppendText(out, column, row);
  }

  static void RequireUnchanged(FileSystem& fs, const Listing& files) {
    for (const FileInfo& file : files) {
      const std::optional<FileInfo> now = fs.Stat(file.path);
      if (!now || now->size != file.size || now->modified != file.modified) {
        throw Error(ErrorCode::kSnapshotTooOld,
                    file.path + " has been changed or removed since the read was planned",
                    "Load the table again. For a transactional table, a longer lease helps.");
      }
    }
  }

 private:
  const std::unique_ptr<Result> rows_;
  FileSystem& fs_;
  Listing files_;
};

std::vector<FileSplit> TakeSplits(Statement& statement, const plan::Query& query) {
  std::vector<FileSplit> splits;
  statement.tables.edit_splits = [&](std::vector<FileSplit>& found) { splits.swap(found); };
  const auto cursor =
      statement.session.engine.Open(query, statement.tables, statement.control->counts);
  Check(cursor->Next() == nullptr, "a scan with no splits has no rows");
  return splits;
}

}  // namespace

std::vector<std::string> PlanReadJob(Statement& statement, const std::string& text,
                                     std::int64_t task_bytes, std::chrono::seconds lease) {
  // What opening a file costs, so that a task does not get very many small ones.
  constexpr std::int64_t kBytesForOpening = 1 << 20;
  const auto open_table = statement.planning.open_table;
  statement.planning.open_table = [open_table](const TableName& name) {
    Table table = open_table(name);
    RequireTable(table, "plan a job on");
    return table;
  };
  plan::Query query = plan::Analyzer(statement.planning).AnalyzeQuery(*ParseQuery(text));
  ReadTask task{text, statement.session.database,
                static_cast<std::int64_t>(statement.planning.functions.now), OnlyTableOf(query)};
  statement.Optimize({&query});
  const std::vector<FileSplit> splits = TakeSplits(statement, query);
  Listing versions(splits.size());
  ParallelFor(splits.size(), IoThreads(task.table.location),
              [&](std::size_t i) { versions[i] = VersionOf(statement.fs, splits[i]); });

  std::vector<std::string> tasks;
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < splits.size(); ++i) {
    if (task.files.empty() || task.files.back().path != splits[i].path) {
      task.files.push_back(versions[i]);
      bytes += kBytesForOpening;
    }
    task.splits.push_back(splits[i]);
    bytes += splits[i].range.length;
    if (bytes >= task_bytes || i + 1 == splits.size()) {
      tasks.push_back(Encode(task));
      task.splits.clear();
      task.files.clear();
      bytes = 0;
    }
  }
  if (HasWriteIds(task.table) && !tasks.empty() && statement.tables.transaction.id() != TxnId{}) {
    statement.Park({.lease = lease});
  } else {
    statement.EndReading();
  }
  return tasks;
}

std::unique_ptr<Result> RunReadTask(std::unique_ptr<Statement> statement, ReadTask task) {
  FileSystem& fs = *statement->session.fs;
  CheckedResult::RequireUnchanged(fs, task.files);
  task.table.foreign = true;  // The splits carry the snapshot, so no metastore is asked for one.
  plan::Context& planning = statement->planning;
  planning.open_table = [table = task.table](const TableName&) { return table; };
  planning.functions.database = task.database;
  planning.functions.now = task.now;
  plan::Query query = plan::Analyzer(planning).AnalyzeQuery(*ParseQuery(task.query));
  query.plan = plan::PruneColumns(query.plan, plan::IdsOf(query.columns));
  statement->tables.edit_splits =
      [assigned = std::move(task.splits)](std::vector<FileSplit>& splits) { splits = assigned; };
  return std::make_unique<CheckedResult>(MakeResult(std::move(statement), std::move(query)), fs,
                                         std::move(task.files));
}

}  // namespace skep
