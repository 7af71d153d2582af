// What passes between the processes of a job, and its form as bytes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fs/object_store.h"
#include "table/file_split.h"
#include "table/write/write_spec.h"

namespace skep {

struct ReadTask {
  std::string query;
  std::string database;
  std::int64_t now = 0;  // Nanoseconds since 1970, so that all tasks agree on current_date.
  Table table;
  std::vector<FileSplit> splits;
  Listing files;  // As they were when the job was planned.
};

struct WriteJob {
  TxnId transaction{};
  TableName table;
  bool overwrite = false;
};

struct TaskOutput {
  TxnId job{};
  acid::WriteId write_id{};
  std::vector<WrittenPartition> partitions;  // Of each Partition, only the name is kept.
  std::map<std::string, Upload> uploads;
};

std::string Encode(const ReadTask& task);
std::string Encode(const WriteJob& job);
std::string Encode(const TaskOutput& output);

// These throw if another version made the bytes.
ReadTask DecodeReadTask(std::string_view bytes);
WriteJob DecodeWriteJob(std::string_view bytes);
TaskOutput DecodeTaskOutput(std::string_view bytes);

}  // namespace skep
