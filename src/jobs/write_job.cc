// One insert, whose files other processes write.

#include "base/strings.h"
#include "commands/write/write_transaction.h"
#include "ddl/table_definition.h"
#include "hiveql/parser.h"
#include "jobs/job_steps.h"
#include "model/capabilities.h"
#include "plan/insert.h"
#include "table/avro_schema.h"
#include "table/file_formats.h"
#include "table/kinds/kinds.h"

namespace skep {

WriteJob BeginWriteJob(Statement& statement, const std::string& name, bool overwrite,
                       std::chrono::seconds lease) {
  const Table table = statement.LockTable(ParseTableName(name), [&](const Table& found) {
    RequireTable(found, "insert into");
    if (found.temporary) {
      throw Error(ErrorCode::kUnsupported, "a job cannot write to a temporary table");
    }
    if (CapabilitiesOf(found).has_own_metadata) {
      throw Error(ErrorCode::kUnsupported,
                  "a job cannot write to the Iceberg table " + found.name.ToString(),
                  "Spark writes it with Iceberg's own runtime, with skep serve as its catalog.");
    }
    return WriterLocks(found, "", overwrite || IsTrue(found.properties, "immutable"));
  });
  DriverForWriting(table, table.storage)
      .CheckWritable(SchemaFor(table, table.storage, statement.settings));
  WriteTransaction(statement).To(table);  // Takes a write id below all its tasks'.
  return {statement.Detach({.lease = lease}), table.name, overwrite};
}

TaskOutput RunWriteTask(Statement& statement, const WriteJob& job, const std::string& source) {
  Transactions& transactions = statement.tables.transactions;
  transactions.Renew(job.transaction);
  Table table = statement.catalog().GetTable(job.table);
  LoadAvroSchema(statement.fs, table);
  const ast::TableTarget target{
      .columns = FieldNames(statement.GetTable(ParseTableName(source)).storage.columns)};
  plan::Analyzer analyzer(statement.planning);
  plan::Query query = plan::AnalyzeInsert(analyzer, table, target, {},
                                          *ParseQuery("SELECT * FROM " + QuoteName(source)));
  std::vector<PlannedWrite> writes = {MakePlannedWrite(
      {.table = table, .overwrite = job.overwrite, .for_task = true}, std::move(query))};
  OptimizeWrites(statement, writes);

  WriteTransaction transaction(statement);
  transaction.Run(writes[0]);
  const TableWrite& write = transaction.To(table);
  TaskOutput output{job.transaction, write.id(), write.Written(),
                    transaction.publication().HandOver()};
  transactions.Renew(job.transaction);
  statement.Detach({.job = job.transaction});
  return output;
}

void CommitWriteJob(Statement& statement, const WriteJob& job, std::vector<TaskOutput> outputs) {
  const Table table = statement.catalog().GetTable(job.table);
  WriteTransaction transaction(statement);
  TableWrite& write = transaction.To(table);
  const auto add = [&](WrittenPartition written) {
    written.partition =
        PartitionToWrite(statement.tables, table, written.partition.name, job.overwrite);
    written.overwrite = job.overwrite;
    write.AddFromTask(std::move(written));
  };

  if (!table.IsPartitioned()) {
    add({});  // An overwrite with no rows still empties it.
  }
  for (TaskOutput& output : outputs) {
    if (output.job != job.transaction) {
      throw Error(ErrorCode::kInvalid, "one of the outputs belongs to another job");
    }
    transaction.publication().TakeOver(std::move(output.uploads));
    for (WrittenPartition& written : output.partitions) {
      add(std::move(written));
    }
    write.CommitWithTask(output.write_id);
  }
  transaction.Commit();
}

}  // namespace skep
