// Writing single files of data or of position deletes, and describing them for a manifest.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "format/format.h"
#include "format/iceberg/column_meter.h"
#include "table/iceberg/delete_cache.h"
#include "table/staged_file.h"

namespace skep::iceberg {

// Safe to share between threads.
class DataFileWriters {
 public:
  // The version must outlive it. Throws if its properties ask for what Skep cannot write.
  DataFileWriters(const TableContext& context, const Version& version, Content content);

  const FileSchema& file_schema() const { return file_schema_; }
  FileFormat format() const { return format_; }
  std::int64_t target_size() const { return target_size_; }

  std::string NewName();
  // Its batches have been through a RowConformer.
  std::unique_ptr<FileWriter> Start(std::unique_ptr<OutputFile> file);
  // Of a file that has been closed, and is to lie in `directory`.
  DataFile Describe(const StagedFile& file, const std::string& directory, int spec_id,
                    std::vector<Value> partition);

 private:
  const Version& version_;
  const Content content_;
  const Schema schema_;
  const FileFormat format_;
  FileSchema file_schema_;
  Properties metrics_modes_;
  const std::int64_t target_size_;
  const std::string name_;
  std::atomic<std::int64_t> files_ = 0;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<ColumnMeter>> meters_;  // By the path that is written.
};

std::int64_t TargetSize(const Version& version, const Settings& settings);

// Writes the rows of a file of position deletes. The map's keys are the paths of data files.
void WritePositions(const std::map<std::string, Positions>& deleted,
                    const std::function<void(const Batch&)>& write);

}  // namespace skep::iceberg
