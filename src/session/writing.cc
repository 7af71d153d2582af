#include "session/writing.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "format/losses.h"
#include "fs/data_names.h"
#include "fs/paths.h"
#include "layout/column_renames.h"
#include "layout/file_names.h"
#include "layout/partition_name.h"
#include "layout/storage_formats.h"
#include "plan/distribution.h"
#include "plan/insert.h"
#include "plan/rewrites.h"
#include "table/acid_commit.h"
#include "table/adoption.h"
#include "table/hidden_values.h"
#include "table/locking.h"
#include "table/partitions.h"
#include "table/plain_files.h"
#include "table/row_changes.h"

namespace skep {
namespace {

constexpr std::size_t kMostOddities = 5;

std::int64_t RowsIn(const WrittenPartition& written) {
  std::int64_t rows = 0;
  for (const StagedFile& file : written.files) {
    rows += file.rows.value_or(0);
  }
  return rows;
}

// Hive makes these partitions without a word, and they are rarely wanted.
std::optional<std::string> Oddity(const Settings& settings, const WriteSpec& spec,
                                  const WrittenPartition& written) {
  const std::vector<std::string> values = PartitionTexts(written.partition.name);
  const std::string landed =
      fmt::format("{} landed in partition {} of {}", Counted(RowsIn(written), "row"),
                  written.partition.name, spec.table.name.ToString());
  for (std::size_t i = spec.static_values.size(); i < values.size(); ++i) {
    const std::string& column = spec.table.partition_columns[i].name;
    if (EqualsIgnoreCase(values[i], column)) {
      return fmt::format(
          "{}, which looks like a header line read as data. Set 'skip.header.line.count'='1' in "
          "the source table's TBLPROPERTIES, or add WHERE {} <> {} to the insert.",
          landed, column, QuoteString(values[i]));
    }
    if (values[i] == settings.Text("hive.exec.default.partition.name")) {
      return fmt::format(
          "{0}, because {1} was NULL or empty, as it is on a blank line of a text file. To leave "
          "such rows out, add WHERE {1} {2} to the insert.",
          landed, column, spec.table.partition_columns[i].type.IsText() ? "<> ''" : "IS NOT NULL");
    }
  }
  return std::nullopt;
}

}  // namespace

std::string DescribeContents(const Table& table, const Partition& partition) {
  std::vector<std::string> pairs;
  for (const std::string& value : PartitionTexts(partition.name)) {
    pairs.push_back(table.partition_columns[pairs.size()].name + "=" + value);
  }
  const Statistics& statistics = *partition.statistics;
  return fmt::format(
      "{} {}{} stats: [numFiles={}, {}totalSize={}]", pairs.empty() ? "Table" : "Partition",
      table.name.ToString(), pairs.empty() ? "" : "{" + Join(pairs, ", ") + "}", statistics.files,
      statistics.rows ? fmt::format("numRows={}, ", *statistics.rows) : "", statistics.bytes);
}

PlannedWrite MakePlannedWrite(WriteSpec spec, plan::Query query) {
  spec.numbered = query.numbers_files;
  const std::size_t columns = query.columns.size() - (spec.numbered ? 1 : 0);
  for (std::size_t i = spec.table.storage.columns.size(); i < columns; ++i) {
    spec.dynamic_types.push_back(query.columns[i].type);
  }
  spec.distributed = query.distributed;
  return {std::move(spec), std::move(query)};
}

void OptimizeWrites(Statement& statement, std::vector<PlannedWrite>& writes,
                    const plan::PlanPtr& shared) {
  std::vector<plan::Query*> queries;
  queries.reserve(writes.size());
  for (PlannedWrite& write : writes) {
    queries.push_back(&write.query);
  }
  const auto source = shared && !writes.empty() ? std::make_shared<plan::Query>(shared) : nullptr;
  statement.Optimize(queries, source.get());
  for (PlannedWrite& write : writes) {
    write.source = source;
  }
}

std::shared_ptr<HeldRows> HoldSource(Statement& statement,
                                     const std::vector<PlannedWrite>& writes) {
  if (writes.empty() || !writes[0].source) {
    return nullptr;
  }
  return statement.session.engine.Hold(*writes[0].source, statement.tables,
                                       statement.control->counts);
}

std::vector<Lock> WriterLocks(const Table& table, const std::string& scope, bool overwrite) {
  RequireOwnFiles(table);
  return PartitionLocks(overwrite ? LockMode::kOverwrite : LockMode::kAppend, table, {&scope, 1});
}

std::vector<WrittenPartition> Writing::TableFiles::All() const {
  std::vector<WrittenPartition> all;
  for (const auto& [key, written] : partitions) {
    std::ranges::copy(written, std::back_inserter(all));
  }
  return all;
}

Writing::TableFiles& Writing::FilesOf(const Table& table) {
  const auto [found, added] = tables_.try_emplace(table.name, table);
  if (added && IsTransactional(table)) {
    found->second.write_id = 1;
    if (table.id != TableId{}) {
      CheckFirstWrite(statement_.tables, table);
      found->second.write_id = statement_.tables.transaction.WriteIdFor(table.id);
    }
  }
  return found->second;
}

void Writing::NumberWrite(WriteSpec& spec) {
  TableFiles& files = FilesOf(spec.table);
  spec.write_id = files.write_id;
  spec.statement = files.statements++;
}

void Writing::NoteOddities(const WriteSpec& spec, const std::vector<WrittenPartition>& partitions) {
  for (const WrittenPartition& written : partitions) {
    auto oddity = Oddity(statement_.session.settings, spec, written);
    if (oddity && oddities_.size() < kMostOddities) {
      oddities_.push_back(std::move(*oddity));
    }
  }
}

void Writing::Feed(WriteSpec spec, RowSource& rows) {
  NumberWrite(spec);
  spec.dynamic_types = FieldTypes(spec.table.partition_columns);
  TableWriter writer(statement_.tables, publication_, spec);
  {
    const std::unique_ptr<RowSink::Lane> lane = writer.NewLane();
    rows.Read([&](const Batch& batch) {
      statement_.control->cancellation.ThrowIfRequested();
      lane->Write(batch);
    });
    lane->Flush();
  }
  for (WrittenPartition& written : writer.Finish()) {
    Add(spec.table, std::move(written));
  }
}

void Writing::Run(const PlannedWrite& write) {
  WriteSpec spec = write.spec;
  NumberWrite(spec);
  const auto run = [&](auto&& sink) {
    statement_.session.engine.Run(write.query, statement_.tables, statement_.control->counts, sink);
    return sink.Finish();
  };
  std::vector<WrittenPartition> partitions =
      write.changes_rows ? run(RowChangeSink(statement_.tables, publication_, spec))
                         : run(TableWriter(statement_.tables, publication_, spec));
  if (write.assigned) {
    std::vector<Partition> updated;
    for (const WrittenPartition& written : partitions) {
      if (written.deletes) {
        updated.push_back(written.partition);
      }
    }
    RefuseHiddenValues(statement_.tables, spec.table, updated, *write.assigned);
  }
  const Settings& settings = statement_.session.settings;
  if (partitions.empty() && !write.changes_rows && settings.Flag("hive.error.on.empty.partition")) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("the insert into {} produced no partition", spec.table.name.ToString()),
                "SET hive.error.on.empty.partition=false if that is no fault.");
  }
  touched_.insert(touched_.end(), write.touched.begin(), write.touched.end());
  if (spec.table.kind == TableKind::kDirectory && partitions[0].files.empty() &&
      FormatOf(spec.table.storage) == FileFormat::kText) {
    // Scripts go on to read the file, and Hive leaves them an empty one.
    StagedFile& file = partitions[0].files.emplace_back(StagedFile{.name = DataFileName(0)});
    publication_.Create(spec.PlaceOf(partitions[0].partition), file)->Close();
  }
  if (!write.changes_rows) {
    NoteOddities(spec, partitions);
  }
  for (WrittenPartition& written : partitions) {
    Add(spec.table, std::move(written));
  }
}

void Writing::Rewrite(WriteSpec spec, const Listing& files, const Storage& storage,
                      bool has_present_names) {
  publication_.KeepEncryptionOf(files);
  Table source = spec.table;
  source.kind = TableKind::kExternal;
  source.storage.columns.insert(source.storage.columns.end(),
                                source.partition_columns.begin() + std::ssize(spec.static_values),
                                source.partition_columns.end());
  for (const Field& column : source.partition_columns) {
    source.properties[PartitionColumnProperty(column.name)] = "true";
  }
  source.partition_columns.clear();
  source.statistics.reset();
  source.properties.erase("transactional");
  if (has_present_names) {
    WriteRenames({}, source.properties);
  }
  if (!statement_.session.settings.Flag(kLossyRewrites)) {
    source.properties[std::string(kLosslessReads)] = "true";
  }
  source.location = ParentPath(files.at(0).path);
  plan::Analyzer analyzer(statement_.planning);
  plan::Query query = ScanFiles(analyzer, spec.table, std::move(source), files, storage);
  Run(analyzer, std::move(spec), std::move(query));
}

plan::Query Writing::ScanFiles(plan::Analyzer& analyzer, const Table& target, Table source,
                               const Listing& files, const Storage& storage,
                               const std::function<std::string(const FileInfo&)>& partition_of) {
  const std::size_t width =
      source.storage.columns.size() + (partition_of ? source.partition_columns.size() : 0);
  // A plain file lists as itself, so each can stand for a partition.
  std::vector<std::shared_ptr<const Partition>> contents;
  Partition one = WholeTable(source);
  one.storage = std::make_shared<const Storage>(storage);
  for (const FileInfo& file : files) {
    if (file.size == 0) {
      continue;
    }
    one.location = file.path;
    one.name = partition_of ? partition_of(file) : "";
    if (IsHiddenName(BaseName(file.path)) || IsUnfinishedCopy(file.path)) {
      // A scan would pass over it. The name must keep its extension.
      one.location = fmt::format("{}-{}{}", publication_.Stage(target.location),
                                 BaseName(file.path), IsUnfinishedCopy(file.path) ? "-" : "");
      statement_.fs.Link(file.path, one.location);
    }
    one.statistics = Statistics{.files = 1, .bytes = file.size};
    contents.push_back(std::make_shared<const Partition>(one));
  }

  const plan::PlanPtr whole = analyzer.ScanTable(std::move(source), "", {}).plan;
  plan::Scan scan = *whole->As<plan::Scan>();
  scan.partitions = std::move(contents);
  plan::Query query{plan::MakePlan(std::move(scan), {}, whole->output), whole->output};
  query.columns.resize(width);
  return query;
}

void Writing::Run(plan::Analyzer& analyzer, WriteSpec spec, plan::Query query) {
  Table target = spec.table;
  if (target.id != TableId{} && spec.static_values.size() == target.partition_columns.size()) {
    target.storage =
        *PartitionToWrite(statement_.tables, target, spec.Scope(), spec.overwrite).storage;
  }
  query = plan::NumberFiles(analyzer, std::move(query), spec.table, {}, {});
  query = plan::SortForTable(std::move(query), target);
  query.plan = plan::PruneColumns(query.plan, plan::IdsOf(query.columns));
  Run(MakePlannedWrite(std::move(spec), std::move(query)));
}

FilePlace Writing::PlaceOf(WriteSpec spec, const Partition& partition) {
  spec.write_id = FilesOf(spec.table).write_id;
  return spec.PlaceOf(partition);
}

void Writing::Replace(const Table& table, const Partition& partition, const Listing& files) {
  WrittenPartition& written =
      tables_.at(table.name)
          .partitions.at(PartitionKey(table.partition_columns, partition.name))[0];
  for (const FileInfo& file : files) {
    written.replaced.insert(file.path);
  }
}

void Writing::Add(const Table& table, WrittenPartition written) {
  std::vector<WrittenPartition>& earlier =
      FilesOf(table).partitions[PartitionKey(table.partition_columns, written.partition.name)];
  if (!earlier.empty() && (written.overwrite || earlier[0].overwrite)) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("the statement both overwrites and writes again {}",
                            Lock{{}, table.name, written.partition.name}.Describe()),
                "Combine the two queries with UNION ALL.");
  }
  if (!earlier.empty() && !written.deletes && !earlier[0].deletes) {
    written.partition = earlier[0].partition;  // It may have been spelled in another way.
  }
  if (earlier.empty() || IsTransactional(table)) {
    earlier.push_back(std::move(written));
  } else {
    std::ranges::move(written.files, std::back_inserter(earlier[0].files));
  }
}

void Writing::AddFromTask(const Table& table, WrittenPartition written) {
  std::vector<WrittenPartition>& earlier =
      FilesOf(table).partitions[PartitionKey(table.partition_columns, written.partition.name)];
  if (earlier.empty()) {
    // Of a transactional table this is the job's own write: an empty base, or nothing.
    earlier.push_back({written.partition, written.overwrite});
  }
  if (IsTransactional(table)) {
    written.partition = earlier[0].partition;
    written.overwrite = false;
    earlier.push_back(std::move(written));
  } else {
    std::ranges::move(written.files, std::back_inserter(earlier[0].files));
  }
}

std::vector<WrittenPartition> Writing::Written(const Table& table) const {
  return tables_.at(table.name).All();
}

std::int64_t Writing::CountRows(const Table& table) const {
  std::int64_t rows = 0;
  for (const WrittenPartition& written : Written(table)) {
    rows += RowsIn(written);
  }
  return rows;
}

std::vector<std::string> Writing::PartitionNames(const Table& table) const {
  std::vector<std::string> names;
  for (const auto& [key, written] : tables_.at(table.name).partitions) {
    names.push_back(written[0].partition.name);
  }
  return names;
}

void Writing::LockForPublishing() {
  std::vector<Lock> locks;
  locks.reserve(touched_.size());
  for (const TableName& name : touched_) {
    locks.push_back({LockMode::kPublish, name});
  }
  for (const auto& [name, files] : tables_) {
    if (files.table.temporary) {
      continue;
    }
    std::vector<std::string> names = PartitionNames(files.table);
    if (files.table.id == TableId{}) {
      names = {""};
    }
    std::ranges::move(PartitionLocks(LockMode::kPublish, files.table, names),
                      std::back_inserter(locks));
  }
  AcquireLocks(statement_.tables, locks);
}

void Writing::Commit() {
  TableContext& context = statement_.tables;
  statement_.EndReading();
  std::map<TableName, std::vector<StagedDirectory>> directories;
  for (auto& [name, files] : tables_) {
    if (IsTransactional(files.table)) {
      directories[name] = StageAcidWrite(publication_, files.table, files.write_id, files.All());
    }
  }
  LockForPublishing();
  std::map<TableName, std::vector<Partition>> results;
  for (auto& [name, files] : tables_) {
    results[name] =
        IsTransactional(files.table)
            ? PlanAcidWrite(context, publication_, files.table, files.write_id, directories[name])
            : PlanPlainWrite(context, publication_, files.table, files.All());
  }
  publication_.Commit();

  SessionState& session = statement_.session;
  for (const auto& [name, partitions] : results) {
    const Table& table = tables_.at(name).table;
    std::vector<std::string> names;
    for (const Partition& partition : partitions) {
      names.push_back(partition.name);
      if (table.kind == TableKind::kDirectory) {
        statement_.Note("Moving data to directory " + LocationUri(table.location));
      } else if (partition.statistics) {
        statement_.Note(DescribeContents(table, partition));
      }
    }
    if (IsTransactional(table) && table.id != TableId{} && !table.temporary && !names.empty() &&
        session.settings.Flag("hive.compactor.initiator.on")) {
      session.compactor.Consider(session.settings, table, std::move(names));
    }
  }
  for (std::string& oddity : oddities_) {
    statement_.warnings.Add(std::move(oddity));
  }
}

void RunWrites(Statement& statement, const std::vector<PlannedWrite>& writes) {
  if (writes.empty()) {
    return;
  }
  const auto held = HoldSource(statement, writes);
  Writing writing(statement);
  for (const PlannedWrite& write : writes) {
    writing.Run(write);
  }
  writing.Commit();
}

}  // namespace skep
