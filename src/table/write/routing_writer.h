// Routes rows to their partitions and buckets, and writes them to staged files.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "table/write/distributor.h"
#include "table/write/table_write.h"

namespace skep {

// What a table format changes about the files of a RoutingWriter. By default, nothing.
struct FileStyle {
  std::string version_directory;  // As for PlaceIn.
  // `number` is the bucket, or else counts a partition's files.
  std::function<std::string(int number)> name;
  std::function<std::unique_ptr<FileWriter>(std::unique_ptr<OutputFile>, const FileSchema&,
                                            int number)>
      writer;
  // For a format whose partitions are not the catalog's. From the dynamic values it gives one whose
  // name is unique to them, and which has no storage. `name`, `writer` and the next two come with
  // it.
  std::function<Partition(std::vector<Value>)> partition;
  std::function<FilePlace(const Partition&)> place;
  std::int64_t target_size = 0;
};

// Batches hold the table's data columns, then the dynamic partition values.
class RoutingWriter final : public StagingSink {
 public:
  RoutingWriter(TableContext& context, Publication& publication, WriteSpec spec,
                FileStyle style = {});

  std::unique_ptr<LocalSink> NewLocalSink() override;
  // In order of name. A static partition is among them even if it got no rows.
  std::vector<WrittenPartition> Finish() override;

 private:
  class RoutingSink;

  struct Target {
    Partition partition;
    FileSchema schema;
    std::map<int, Distributor::Destination*> destinations;  // By bucket.
  };

  Target& TargetFor(std::span<const ColumnView> keys, std::size_t row);
  Target& TargetNamed(const std::vector<std::string>& dynamic_values);
  Distributor::Destination& DestinationFor(Target& target, int bucket);
  FileSeries::NewFile CreateFile(const Target& target, int number, const std::string& directory);
  void CheckPartitionCount() const;

  TableContext& context_;
  Publication& publication_;
  const WriteSpec spec_;
  const FileStyle style_;
  const std::string default_name_;
  const std::shared_ptr<const Storage> own_storage_ =
      std::make_shared<const Storage>(spec_.table.storage);
  std::mutex mutex_;
  std::map<std::string, Target> targets_;  // By key.
  std::atomic<std::int64_t> files_created_ = 0;
  Distributor distributor_;
};

}  // namespace skep
