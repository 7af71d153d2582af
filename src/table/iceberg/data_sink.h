// Takes a statement's new rows for an Iceberg table, and has the one writer make files of them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "table/commit/publication.h"
#include "table/iceberg/data_files.h"
#include "table/write/routing_writer.h"

namespace skep::iceberg {

// Batches hold the table's columns, in the types of its schema or those that queries see.
class DataSink final : public RowSink {
 public:
  // The table has been opened. Its current spec divides the rows.
  DataSink(TableContext& context, Publication& publication, const Table& table);

  std::unique_ptr<LocalSink> NewLocalSink() override;
  // Once every local sink has been flushed. Plans to move the files into place.
  std::vector<DataFile> Finish();

 private:
  class LocalRows;

  WriteSpec RoutingSpec(Table table) const;
  FileStyle RoutingStyle();
  Partition PartitionFor(const std::vector<Value>& values);

  TableContext& context_;
  Publication& publication_;
  const std::shared_ptr<const Version> version_;
  const PartitionSpec& spec_;
  DataFileWriters files_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Value>> partitions_;  // By key.
  RoutingWriter writer_;
};

// Where a partition's new files go.
std::string DirectoryOf(const Version& version, int spec_id, const std::vector<Value>& partition);
// The home is the table's directory, if `directory` lies in that.
FilePlace PlaceOf(const Version& version, const std::string& directory);
void PlanMove(Publication& publication, const StagedFile& file, const std::string& directory);

}  // namespace skep::iceberg
