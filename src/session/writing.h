// What the statements that write rows share: running their queries, then committing the files.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "hiveql/ast_statement.h"
#include "plan/analyzer.h"
#include "session/statement.h"
#include "table/table_writer.h"

namespace skep {

struct PlannedWrite {
  WriteSpec spec;
  plan::Query query;          // Its columns are as a TableWriter takes them,
  bool changes_rows = false;  // or with this, as a RowChangeSink does.
  // If it updates rows: the columns that it assigns in all of them. It copies the others.
  std::optional<std::set<std::string>> assigned;
  // The branches of a multi-table insert have the same one, for their Shared nodes.
  std::shared_ptr<const plan::Query> source;
  std::vector<TableName> touched;  // For a directory: the tables whose files lie there.
};

// Each locks its targets and returns optimized queries. One that has nothing to do is left out.
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Insert& insert);
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Update& update);
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Delete& erase);
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Merge& merge);
// For AS SELECT. The table has no id yet.
std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::CreateTable& create);

// Completes the spec from an analyzed query.
PlannedWrite MakePlannedWrite(WriteSpec spec, plan::Query query);
// For all of a statement's writes at once, so that they read one snapshot. `shared` is what
// their Shared nodes stand for.
void OptimizeWrites(Statement& statement, std::vector<PlannedWrite>& writes,
                    const plan::PlanPtr& shared = nullptr);
// Computes the writes' source, if they have one. Their queries can run while the result lives.
[[nodiscard]] std::shared_ptr<HeldRows> HoldSource(Statement& statement,
                                                   const std::vector<PlannedWrite>& writes);

// The locks that a writer holds from start to end, on the partitions under `scope`. Throws if the
// table is read-only.
std::vector<Lock> WriterLocks(const Table& table, const std::string& scope, bool overwrite);

// In Hive's words, which scripts search their logs for. The partition must have statistics.
std::string DescribeContents(const Table& table, const Partition& partition);

// All of one statement's new files, which appear together or not at all.
class Writing {
 public:
  explicit Writing(Statement& statement) : statement_(statement), publication_(statement.tables) {}

  Publication& publication() { return publication_; }

  void Run(const PlannedWrite& write);
  // For a query on ScanFiles, whose columns are those that the spec's table is to get.
  void Run(plan::Analyzer& analyzer, WriteSpec spec, plan::Query query);
  // The same for rows from outside. The table has no buckets, skew or constraints.
  void Feed(WriteSpec spec, RowSource& rows);
  // A query of the data columns of `source`, on files that are stored as `storage` says. If
  // `partition_of` names each file's partition, the partition columns follow.
  plan::Query ScanFiles(plan::Analyzer& analyzer, const Table& target, Table source,
                        const Listing& files, const Storage& storage,
                        const std::function<std::string(const FileInfo&)>& partition_of = {});
  // Writes the rows of some files, which are stored as `storage` says. After the table's data
  // columns it has those of the partition columns to which the spec gives no value. Throws if
  // the files hold values that the table would not. With `has_present_names`, no column is
  // looked for under a name that it used to have.
  void Rewrite(WriteSpec spec, const Listing& files, const Storage& storage,
               bool has_present_names = false);
  // Has the commit delete these files from a partition that has been added to.
  void Replace(const Table& table, const Partition& partition, const Listing& files);
  // For files that are staged in another way.
  FilePlace PlaceOf(WriteSpec spec, const Partition& partition);
  void Add(const Table& table, WrittenPartition written);
  // For what one task of a job has written. Several tasks may overwrite one partition.
  void AddFromTask(const Table& table, WrittenPartition written);
  // Has the commit end the table's write, even if nothing is added.
  void Include(const Table& table) { FilesOf(table); }

  // These three tell what has been written to the table so far.
  std::vector<WrittenPartition> Written(const Table& table) const;
  std::vector<std::string> PartitionNames(const Table& table) const;
  std::int64_t CountRows(const Table& table) const;

  // Then tells the user what each partition holds.
  void Commit();

 private:
  struct TableFiles {
    Table table;
    acid::WriteId write_id = 0;  // If it is transactional.
    int statements = 0;
    std::map<std::string, std::vector<WrittenPartition>> partitions;  // By key.

    std::vector<WrittenPartition> All() const;
  };

  TableFiles& FilesOf(const Table& table);
  void NumberWrite(WriteSpec& spec);
  void NoteOddities(const WriteSpec& spec, const std::vector<WrittenPartition>& partitions);
  void LockForPublishing();

  Statement& statement_;
  Publication publication_;
  std::map<TableName, TableFiles> tables_;
  std::vector<TableName> touched_;
  std::vector<std::string> oddities_;  // Warnings that hold only if the commit succeeds.
};

void RunWrites(Statement& statement, const std::vector<PlannedWrite>& writes);

}  // namespace skep
